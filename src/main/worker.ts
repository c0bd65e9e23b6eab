import { type MessagePort, parentPort } from "node:worker_threads";
import { grepBatch, grepTexts } from "../commands/grep/run/batch.ts";
import { copyContentsTask } from "../index/build/copy-contents.ts";
import { indexFilesTask } from "../index/build/index-files.ts";
import { readRepositoriesTask } from "../index/named/reading-list.ts";
import { parseFilesTask, storeOutlinesTask } from "../index/outlines/parse-files.ts";
import { readLinesTask } from "../index/snapshot/read-lines.ts";
import { verifySegmentTask } from "../index/store/verify.ts";
import { serve } from "../pool/serve.ts";
import { planFilesTask } from "../rewrite/plan/task.ts";
import { analyseTask } from "../search/editing/analyse-task.ts";
import { collectLines } from "../search/grep/collect.ts";
import { matchFilesTask } from "../search/structural/task.ts";

serve(parentPort as MessagePort, [
  analyseTask,
  collectLines,
  grepBatch,
  grepTexts,
  indexFilesTask,
  copyContentsTask,
  matchFilesTask,
  parseFilesTask,
  storeOutlinesTask,
  readRepositoriesTask,
  readLinesTask,
  planFilesTask,
  verifySegmentTask,
]);
