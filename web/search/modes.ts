import { AtSign, Braces, Code, FileSearch, type LucideIcon, Network } from "lucide-preact";
import type { Mode } from "./state.ts";

interface Description {
  readonly label: string;
  readonly icon: LucideIcon;
  readonly placeholder: string;
  readonly help: string;
}

export const MODE_DESCRIPTIONS: Readonly<Record<Mode, Description>> = {
  code: {
    label: "Code",
    icon: Code,
    placeholder: "Search code",
    help: 'Type a name as you remember it, a "phrase" or a /regex/, and narrow it with filters such as lang: and path:.',
  },
  paths: {
    label: "Paths",
    icon: FileSearch,
    placeholder: "Search file names",
    help: "Type parts of a file's name or path, in any order.",
  },
  definitions: {
    label: "Definitions",
    icon: Braces,
    placeholder: "Find where a name is defined",
    help: "Type one name, such as parse or Parser.parse.",
  },
  uses: {
    label: "Uses",
    icon: AtSign,
    placeholder: "Find where a name is used",
    help: "Type one whole name. Comments and strings are left out.",
  },
  structure: {
    label: "Structure",
    icon: Network,
    placeholder: "Search by a pattern of code",
    help: "Type code with holes: $NAME stands for one piece of syntax, and $$$ for any number, as in open($PATH, $$$).",
  },
};
