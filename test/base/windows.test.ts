import { renameSync } from "node:fs";
import { posix, win32 } from "node:path";
import { expect, test } from "vitest";
import { onceReleased, pathInside, urlPathOf, windowsProgramPath, withSlashes } from "../../src/base/platform.ts";

test.each([
  ["C:\\app", "C:\\app\\src\\a.ts", "src/a.ts"],
  ["C:\\app", "c:/APP/src/a.ts", "src/a.ts"],
  ["C:\\app", "C:\\app\\", ""],
  ["C:\\", "C:\\app", "app"],
  ["C:\\app", "C:\\app\\..x", "..x"],
  ["\\\\host\\share", "\\\\host\\share\\a\\b", "a/b"],
  ["C:\\app", "C:\\app2\\a.ts", undefined],
  ["C:\\app", "C:\\", undefined],
  ["C:\\app", "D:\\app\\a.ts", undefined],
  ["C:\\app", "\\\\host\\share\\app", undefined],
])("within %s, %s is %s", (dir, path, within) => {
  expect(pathInside(dir, path, win32)).toBe(within);
});

test("a backslash is a separator only on Windows", () => {
  expect([withSlashes("a\\b", win32), withSlashes("a\\b", posix)]).toEqual(["a/b", "a\\b"]);
  expect(pathInside("/app", "/app/..\\a", posix)).toBe("..\\a");
});

test("a URL's path starts with a slash", () => {
  expect(["C:\\a\\b", "\\\\host\\share\\a"].map((path) => urlPathOf(path, win32))).toEqual([
    "/C:/a/b",
    "//host/share/a",
  ]);
  expect(urlPathOf("/a/b", posix)).toBe("/a/b");
});

test("a program comes from the absolute folders of PATH, never from the working directory", () => {
  const files = ["git.exe", "bin\\git.exe", "C:\\Program Files\\Git\\git.exe", "D:\\late\\git.exe", "xz.exe"];
  const env = { Path: ';.;bin;C:\\Windows;"C:\\Program Files\\Git";D:\\late' };
  const find = (name) => windowsProgramPath(name, env, (path) => files.includes(path));
  expect([find("git"), find("git.exe")]).toEqual([files[2], files[2]]);
  expect(find("xz")).toBe(win32.join(process.execPath, "xz"));
  expect(find(".\\tool.exe")).toBe(".\\tool.exe");
});

test("a rename is repeated only on Windows, and only while a file may be held", async () => {
  const heldFor = (attempts) => () => {
    if (attempts-- > 0) throw Object.assign(new Error("held"), { code: "EPERM", syscall: "rename" });
  };
  await onceReleased(heldFor(3), "win32");
  await expect(onceReleased(heldFor(1), "linux")).rejects.toThrow("held");
  let attempts = 0;
  const renameAbsent = () => renameSync(`absent${++attempts}`, "other");
  await expect(onceReleased(renameAbsent, "win32")).rejects.toThrow("absent1");
});
