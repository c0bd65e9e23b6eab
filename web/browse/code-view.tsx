// Every line is in the document, so the browser's own Find works. But blocks far from the viewport are one plain text
// each, which is not even laid out, so the cost of opening a file hardly grows with its length.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { BlameRange, BlameReply } from "../../src/front/http/api-types.ts";
import { CodeText, FIRST_CHARS } from "../code/code-text.tsx";
import { useColours } from "../code/colours.ts";
import { shortCommit } from "../core/format.ts";
import { isPlainClick } from "../core/router.ts";
import { Time } from "../ui/bits.tsx";
import { type LoadedFile, SECTION_LINES, slices } from "./file.ts";
import type { Selection } from "./selection.ts";

/** Divides `SECTION_LINES`. The style sheet's estimate of a block's height depends on it. */
const BLOCK_LINES = 100;
const LABEL_EVERY_LINES = 20;

interface Props {
  readonly file: LoadedFile;
  readonly selection?: Selection;
  /** The name whose definitions and uses are shown. */
  readonly name?: string;
  readonly blame?: BlameReply;
  readonly lineHref: (line: number) => string;
  readonly onLine: (line: number, isExtension: boolean) => void;
  readonly onName: (name: string) => void;
}

interface BlockProps extends Pick<Props, "file" | "selection" | "name" | "lineHref"> {
  readonly first: number;
  readonly lines: readonly string[];
  /** By the lines that name them. */
  readonly ranges?: ReadonlyMap<number, BlameRange>;
}

/** A long range is named again every so often, or its middle would show no commit. */
function* labelsOf(range: BlameRange): Generator<[line: number, range: BlameRange]> {
  for (let line = range.from; line <= range.to; line += LABEL_EVERY_LINES) yield [line, range];
}

function Blame({ line, range }: { line: number; range?: BlameRange }) {
  if (!range) return <div class="blame" />;
  const { commit } = range;
  const classes = line === range.from ? "blame starts" : "blame";
  if (!commit)
    return <div class={classes}>{range.isBeforeHistory ? "Before this shallow clone" : "Not committed"}</div>;
  return (
    <div class={classes} title={`${shortCommit(commit.id)} ${commit.author} <${commit.email}>\n${commit.summary}`}>
      <Time at={commit.date} />
      <b class="clipped">{commit.author}</b>
      <span class="clipped">{commit.summary}</span>
    </div>
  );
}

function Lines({ file, first, lines, selection, name: chosenName, ranges, lineHref }: BlockProps) {
  const colours = useColours(file.language, file.sections[Math.floor((first - 1) / SECTION_LINES)]);
  return lines.map((text, i) => {
    const line = first + i;
    const isSelected = selection && line >= selection.from && line <= selection.to;
    // Only the first chosen line's names are stops for Tab, or there would be thousands.
    const Name = line === selection?.from ? "button" : "span";
    const renderName = (name: string) => <Name class={name === chosenName ? "name chosen" : "name"}>{name}</Name>;
    return (
      <div key={line} class={isSelected ? "line selected" : "line"}>
        {ranges && <Blame line={line} range={ranges.get(line)} />}
        <a class="line-link" href={lineHref(line)} tabIndex={-1} aria-label={`Line ${line}`} data-number={line} />
        <CodeText text={text} tokens={colours?.[(line - 1) % SECTION_LINES]} renderName={renderName} />
      </div>
    );
  });
}

function Block(props: BlockProps) {
  const { first, lines, selection } = props;
  const element = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(first === 1);
  useLayoutEffect(() => {
    const observer = new IntersectionObserver((entries) => setNear(entries[entries.length - 1].isIntersecting), {
      rootMargin: "1200px 0px",
    });
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  const plain = useMemo(() => `${lines.map((line) => line.slice(0, FIRST_CHARS)).join("\n")}\n`, [lines]);
  const isAtSelection = selection && Math.abs(selection.from - first - BLOCK_LINES / 2) < BLOCK_LINES;
  // A block in which the user has begun to select text must keep its nodes.
  const isHeld = element.current?.matches(":not(.far)") && element.current.contains(getSelection()?.anchorNode ?? null);
  const isDrawn = isNear || isAtSelection || isHeld;
  return (
    <div ref={element} class={isDrawn ? "block" : "block far"}>
      {isDrawn ? <Lines {...props} /> : plain}
    </div>
  );
}

export function CodeView({ blame, onLine, onName, ...props }: Props) {
  const { lines } = props.file;
  const blocks = useMemo(() => slices(lines, BLOCK_LINES), [lines]);
  const ranges = useMemo(() => blame && new Map(blame.ranges.flatMap((range) => [...labelsOf(range)])), [blame]);
  const onClick = (event: MouseEvent): void => {
    const target = event.target as HTMLElement;
    if (target.matches(".line-link") && (isPlainClick(event) || event.shiftKey)) {
      event.preventDefault();
      onLine(Number(target.dataset.number), event.shiftKey);
    } else if (target.matches(".name") && !getSelection()?.toString()) {
      onName(target.textContent);
    }
  };
  return (
    // biome-ignore lint/a11y: it only gathers the clicks of the links and buttons inside.
    <div class={blame ? "code-view with-blame" : "code-view"} onClick={onClick}>
      {blocks.map((block, i) => (
        <Block key={i} {...props} first={i * BLOCK_LINES + 1} lines={block} ranges={ranges} />
      ))}
    </div>
  );
}
