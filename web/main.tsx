import { render } from "preact";
import { colourWorker } from "./code/colours.ts";
import { App } from "./shell/app.tsx";
import { applyTheme } from "./shell/theme.ts";

applyTheme();
render(<App />, document.getElementById("app") as HTMLElement);
colourWorker();
