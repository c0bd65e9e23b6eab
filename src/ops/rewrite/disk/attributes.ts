// Extended attributes. On Linux they also hold a file's access control list and its SELinux label.
import extensions from "fs-native-extensions";
import { reasonOf } from "../../../base/errors.ts";
import { Refusal } from "../edits/refusal.ts";

export type Attributes = ReadonlyMap<string, Buffer>;

/** The system derives these from the content or from who wrote it, and lets nobody copy them. */
const OF_THE_SYSTEM = /^(?:security\.(?:ima|evm|capability)|com\.apple\.(?:macl|provenance))$/;

export function attributesOf(fd: number): Attributes {
  // There the library lists alternate streams, and cannot tell a volume that has none from a failing one.
  if (process.platform === "win32") return new Map();
  try {
    const names = extensions.listAttrsSync(fd).filter((name) => !OF_THE_SYSTEM.test(name));
    return new Map(names.map((name) => [name, extensions.getAttrSync(fd, name) ?? Buffer.alloc(0)]));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOTSUP") return new Map();
    throw new Refusal(`its extended attributes cannot be read: ${reasonOf(error)}`);
  }
}

/** Gives a new file just these. It may have been born with others, such as its directory's default list. */
export function setAttributes(fd: number, wanted: Attributes): void {
  const own = attributesOf(fd);
  for (const name of new Set([...own.keys(), ...wanted.keys()])) {
    const value = wanted.get(name);
    try {
      // A label that the system gives every new file cannot be removed, and grants nothing that the old one lacked.
      if (!value && name.startsWith("system.")) extensions.removeAttrSync(fd, name);
      if (value && !own.get(name)?.equals(value)) extensions.setAttrSync(fd, name, value);
    } catch (error) {
      throw new Refusal(`a new file could not be given its attribute ${name}: ${reasonOf(error)}`);
    }
  }
}
