export type Theme = "system" | "light" | "dark";

const KEY = "dowse-theme";

export const storedTheme = (): Theme => (localStorage.getItem(KEY) as Theme | null) ?? "system";

export function applyTheme(): void {
  document.documentElement.dataset.theme = storedTheme();
}

export function setTheme(theme: Theme): void {
  localStorage.setItem(KEY, theme);
  applyTheme();
}
