// The order that the protocol prescribes, and that its library leaves to the server: initialize once, ask, shut down.
import { ErrorCodes, Message, type MessageStrategy, type MessageWriter, ResponseError } from "vscode-languageserver";

type Stage = "starting" | "running" | "shut down";

function refusalOf(stage: Stage, method: string): ResponseError | undefined {
  if (stage === "shut down") return new ResponseError(ErrorCodes.InvalidRequest, "the server is shut down; send exit");
  if (method === "initialize")
    return stage === "starting" ? undefined : new ResponseError(ErrorCodes.InvalidRequest, "it is initialized already");
  return stage === "starting" ? new ResponseError(ErrorCodes.ServerNotInitialized, "send initialize first") : undefined;
}

/** Refuses the requests that come out of order, and drops such notifications. */
export function inOrder(writer: MessageWriter): MessageStrategy {
  let stage: Stage = "starting";
  return {
    handleMessage(message, next) {
      if (Message.isNotification(message) && stage !== "running" && message.method !== "exit") return;
      if (!Message.isRequest(message)) return next(message);
      const error = refusalOf(stage, message.method)?.toJson();
      if (error) return writer.write({ jsonrpc: "2.0", id: message.id, error } as Message);
      stage = message.method === "shutdown" ? "shut down" : "running";
      return next(message);
    },
  };
}
