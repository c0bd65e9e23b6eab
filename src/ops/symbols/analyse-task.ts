import type { Task } from "../../base/pool/task.ts";
import type { Analysis } from "../../model/definitions.ts";

export const analyseTask: Task<{ dialect: number; text: Uint8Array }, Analysis> = {
  name: "analyse a draft",
  async run({ dialect, text }) {
    const { analyse } = await import("../../syntax/analyse.ts");
    return analyse(dialect, Buffer.from(text.buffer, text.byteOffset, text.length));
  },
};
