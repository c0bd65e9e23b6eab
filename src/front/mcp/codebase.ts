import type { Definition } from "../../model/definitions.ts";
import type { Omission, Page } from "../../model/page.ts";
import type { Preview, PreviewQuestion } from "../../model/preview.ts";
import type { FileLines } from "../../ops/browse/read.ts";

export interface PageQuestion {
  readonly limit: number;
  readonly cursor?: string;
  readonly exact?: boolean;
  /** For `search`. */
  readonly snippets?: number;
  /** For `match`. */
  readonly lang?: string;
  readonly where?: string;
}

export interface NotedPage extends Page {
  readonly notices?: readonly string[];
}

export interface GrepQuestion {
  readonly ignoreCase?: boolean;
  readonly fixedStrings?: boolean;
  readonly word?: boolean;
  readonly globs?: readonly string[];
  /** A file or a directory. */
  readonly below?: string;
  readonly maxCount?: number;
  /** In lines. */
  readonly limit: number;
  readonly cursor?: string;
}

export interface Located {
  readonly repo?: string;
  readonly path: string;
}

export interface GrepPage {
  readonly files: readonly (Located & { readonly lines: readonly { line: number; text: string }[] })[];
  readonly omissions: readonly Omission[];
  readonly notices?: readonly string[];
  readonly next: string | null;
}

/** All that the tools ask: of the library, of a server's engine, or of a server far away. */
export interface Codebase {
  /** How an agent names a file. The questions that take a path take this. */
  pathOf(file: Located): string;
  page(
    kind: "search" | "files" | "def" | "refs" | "match",
    text: string,
    question: PageQuestion,
    signal: AbortSignal,
  ): Promise<NotedPage>;
  grep(pattern: string, question: GrepQuestion, signal: AbortSignal): Promise<GrepPage>;
  preview(pattern: string, question: PreviewQuestion, signal: AbortSignal): Promise<Preview>;
  outline(path: string, signal: AbortSignal): Promise<readonly Definition[]>;
  /** It may give fewer lines than were asked for, but at least one if there is any. */
  read(path: string, from: number, to: number, signal: AbortSignal): Promise<FileLines>;
}

/** A question that cannot be answered until the first index is built. That is news, not a failure. */
export class NotReady extends Error {}
