import { grepBatch } from "../commands/grep/run/batch.ts";
import { serve } from "../pool/serve.ts";
import { collectLines } from "../search/grep/collect.ts";

export default serve([collectLines, grepBatch]);
