/** What all inputs of one `map` have in common. A worker gets a new copy with each, and knows it by its id. */
export interface Job {
  readonly id: number;
}

let jobs = 0;
export const newJobId = (): number => ++jobs;

/** Makes what a thread needs for a job once, and keeps it until it is given another job. */
export function perJob<Given extends Job, Tools>(prepare: (job: Given) => Tools): (job: Given) => Tools {
  let last: { readonly id: number; readonly tools: Tools } | undefined;
  return (job) => {
    if (last?.id !== job.id) last = { id: job.id, tools: prepare(job) };
    return last.tools;
  };
}
