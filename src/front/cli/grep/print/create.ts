import type { Submatches } from "../../../../ops/grep/submatches.ts";
import { JsonPrinter } from "./json.ts";
import type { PrintOptions } from "./options.ts";
import type { Printer } from "./printer.ts";
import { StandardPrinter } from "./standard.ts";
import { SummaryPrinter } from "./summary.ts";

export function createPrinter(options: PrintOptions, submatches: Submatches): Printer {
  if (options.format === "lines" && !options.quiet) return new StandardPrinter(options, submatches);
  if (options.format === "json" && !options.quiet) return new JsonPrinter(options, submatches);
  return new SummaryPrinter(options, submatches);
}
