import { type MessagePort, parentPort } from "node:worker_threads";
import { serve } from "../base/pool/task.ts";
import { grepBatch } from "../front/cli/grep/run/batch.ts";
import { collectLines } from "../ops/grep/collect.ts";
import { matchFilesTask } from "../ops/match/task.ts";
import { planFilesTask } from "../ops/rewrite/plan/task.ts";
import { analyseTask } from "../ops/symbols/draft.ts";
import { indexFilesTask } from "../store/build/read-files.ts";
import { copyContentsTask } from "../store/commit/commit.ts";
import { verifySegmentTask } from "../store/commit/verify.ts";
import { parseFilesTask, storeOutlinesTask } from "../store/outlines/parse-files.ts";
import { readLinesTask } from "../store/snapshot/read-lines.ts";

serve(parentPort as MessagePort, [
  analyseTask,
  collectLines,
  grepBatch,
  indexFilesTask,
  copyContentsTask,
  matchFilesTask,
  parseFilesTask,
  storeOutlinesTask,

  readLinesTask,
  planFilesTask,
  verifySegmentTask,
]);
