import { expect, test } from "vitest";
import { languageNamed, languageOf } from "../../src/model/languages.ts";

test.each([
  ["a/b.h", "C"],
  ["config.h.in", "C"],
  ["view.m", "Objective-C"],
  ["index.d.ts", "TypeScript"],
  ["App.tsx", "TSX"],
  ["README.md", "Markdown"],
  ["lib.rs", "Rust"],
  ["run.pl", "Perl"],
  ["schema.sql", "SQL"],
  ["head.S", "Assembly"],
  ["notes.txt", "Text"],
  ["ci.yml", "YAML"],
  ["data.json", "JSON"],
  ["index.php", "PHP"],
  ["src/Makefile", "Makefile"],
  ["CMakeLists.txt", "CMake"],
  ["go.mod", "Go Module"],
  ["v1.go/unknown", null],
  ["constructor", null],
])("%s is %s", (path, language) => {
  expect(languageOf(path)).toBe(language);
});

test.each([
  ["go", "Go"],
  ["golang", "Go"],
  ["CPP", "C++"],
  ["c#", "C#"],
  ["py", "Python"],
  ["protocol buffer", "Protocol Buffer"],
  ["vim-script", "Vim script"],
  ["pyhton", undefined],
  ["", undefined],
])("the name %s means %s", (name, language) => {
  expect(languageNamed(name)).toBe(language);
});
