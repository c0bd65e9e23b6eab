import { Dialog } from "../ui/dialog.tsx";

const SHORTCUTS = {
  Anywhere: [
    ["/", "Search"],
    ["?", "Show this list"],
  ],
  "Search box": [
    ["↓ ↑", "Choose a suggestion, or go to the results"],
    ["Esc", "Close the suggestions, then leave the box"],
  ],
  Results: [
    ["j k", "Next and previous file"],
    ["n p", "Next and previous page"],
  ],
  File: [
    ["l", "Go to a line"],
    ["j k", "Next and previous line"],
    ["Tab", "Through the line's names; Enter looks one up"],
    ["o", "Outline"],
    ["t", "Go to a file"],
    ["b", "Blame"],
    ["y", "Make the address a permanent link"],
  ],
};

export function Shortcuts({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      {Object.entries(SHORTCUTS).map(([place, rows]) => (
        <section key={place}>
          <h3 class="label">{place}</h3>
          <dl class="shortcuts">
            {rows.map(([keys, meaning]) => (
              <div key={keys}>
                <dt>{meaning}</dt>
                <dd>
                  {keys.split(" ").map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </Dialog>
  );
}
