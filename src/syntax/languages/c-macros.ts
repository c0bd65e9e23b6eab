// Macros are never expanded, so C and C++ are read by their conventions: a word in capitals or with two leading
// underscores, where the grammar allows no name, is an attribute.
import type { LinePattern } from "../dialect.ts";
import { ARGUMENTS, listsAfter, NAME, regex } from "./tokens.ts";

const noise = regex("dg");

const CAPITALS = /\b_*[A-Z][A-Z\d_]+\b/;
const RESERVED = /\b__+[a-z]\w*/;
const MACRO = regex("")`${CAPITALS}|${RESERVED}`;
const STATEMENT_START = /(?<=(?:^|[;{}]|\b(?:public|protected|private):)\s*)/;
const SPECIFIER =
  /\b(?:static|extern|inline|virtual|explicit|typedef|constexpr|typename|friend|template|using|public|protected|private)\b/;
const QUALIFIER = /\b(?:const|volatile|mutable|auto|concept|operator|struct|union|enum|class)\b/;
const TYPE_WORD =
  /\b(?:void|char|short|int|long|float|double|bool|signed|unsigned|struct|union|enum|class|namespace)\b/;

/** What follows no such convention: the attributes of GCC, MSVC and the standards. */
const COMPILERS = {
  attribute: /__extension__|__inline_*/,
  attributeWithArguments: /__attribute_*|__declspec|alignas|_Alignas/,
};

/** The Linux kernel's own macros. Firmware, drivers and other kernels copy them. */
const LINUX = {
  attribute:
    /asmlinkage|noinline\w*|notrace|noinstr|nokprobe_inline|__(?:(?:net_|mem)?(?:init|exit)(?:data|const)?|kprobes|sched|ref|user|iomem|rcu|percpu|force|bitwise|packed|weak|cold|maybe_unused|always_\w+|must_check|read_mostly|ro_after_init)|_*cacheline_\w*aligned\w*/,
  attributeWithArguments: /__aligned|__printf|__scanf|__section|__(?:re)?alloc_size/,
  /** Their first argument is the variable that they define. Those for attributes derive other names from it. */
  variableDefiner:
    /\b(?!\w*(?:ATTR|EVENT|PER_CPU|STATS|_TYPE|_FUNC))(?:(?:[A-Z]+_)?DEFINE_[A-Z\d_]+|DECLARE_(?:BITMAP|HASHTABLE|KFIFO\w*|RWSEM|COMPLETION|WAIT_QUEUE_HEAD|TASKLET\w*|\w*WORK)|[HL]?LIST_HEAD)/,
  /** Their arguments are a type and a variable. The group is kept, and stands for that type. */
  typedDefiner: /\b(?:(DEFINE)_PER_CPU\w*|_*(DECLARE)_(?:FLEX_ARRAY|PER_CPU\w*))/,
  /** Up to the name of the function that they define. */
  functionDefiner: /(?:COMPAT_)?SYSCALL_DEFINE\d\(|BPF_CALL_\d\(|DEFINE_IDTENTRY\w*\(/,
  /** Starts the macros that are used like statements, though they are in lower case: `module_init(f);` */
  statementPrefix: /module_/,
};

/** CPython's `PyObject_HEAD` and the like open a struct without a semicolon. */
const CPYTHON = { structHead: /\b\w+_HEAD/ };

const GOOGLETEST = { functionDefiner: /(?:TYPED_)?TEST(?:_[FP])?\((?:\w+,)?/ };

/** What is blanked before parsing, but for its groups. */
export const MACRO_NOISE: readonly RegExp[] = [
  noise`\b(?:${COMPILERS.attributeWithArguments}|${LINUX.attributeWithArguments})\s*${ARGUMENTS}|\b(?:${COMPILERS.attribute}|${LINUX.attribute})\b(?!\s*\()`,
  noise`\b(namespace\s+\w+)\s+${MACRO}(?:\s*${ARGUMENTS})?`,
  // `DEFINE_MUTEX(lock);` becomes the declaration `DEFINE_MUTEX lock;`
  noise`(${LINUX.variableDefiner})(?<!=\s*\w+)\(\s*(?!int\b|struct\b)(\w+)\s*(?:,(?:[^(){};]|${ARGUMENTS})*)?\)(?=\s*;)`,
  noise`${LINUX.typedDefiner}\([^,;]+,\s*(\w+)\s*\)`,
  // A type that a macro makes: `STACK_OF(Name) *names;`
  noise`\b(typedef\s+${CAPITALS})${ARGUMENTS}(?=\s*\w)|(${CAPITALS})${ARGUMENTS}(?= ?\*+ ?[A-Za-z_(])`,
  // A type that a macro wraps: `API_FUNC(int) f(void);`
  noise`(\b[A-Z]\w+[A-Z])(?=\()(?<=(?:^|[;{}]|\bextern|\bstatic)\s*\w+)${ARGUMENTS}(?=\s*(?!${LINUX.statementPrefix})(?!${MACRO})\w+\s*[(;[])`,
  // After a type that is no keyword: `Handle WINAPI open(void);`, `lock_t __private lock;`, `int (WINAPI *callback)(void);`
  noise`${MACRO}(?=\s+(?!${MACRO})[\w:]+\s*[(;]|\s+${RESERVED}\()(?<=(?:\*|\b(?!${SPECIFIER}|${QUALIFIER}|${MACRO})\w+\s)\s*\w+)|${CAPITALS}(?<=\(\w+)(?= ?\* ?\w+\)\s*\()`,
  // Among the constants of an enum.
  noise`${CAPITALS}(?<=[{,]\s*\w+)${ARGUMENTS}(?:\s*=(?:[^(),;{}]|${ARGUMENTS})*)?\s*,`,
  noise`\b(class\s+(?:\w+\s+)?\w+)\s+[A-Z_]+FINAL\b`,
  // After parameters: `void f(void) __THROW __nonnull((1));`
  noise`(\)(?:\s*(?:const|override|noexcept|final)\b)*)(?:\s+${MACRO}(?:\s*${ARGUMENTS})?){1,8}(?=\s*(?:[;{=]|:[^:]|override\b|final\b))(?<!(?:^|[;{}])\s*${CAPITALS}\s*${ARGUMENTS}\s+\w+\s*${ARGUMENTS}?)`,
  // A statement that is only a call: `EXPORT_SYMBOL(f);`, `static DEFINE_MUTEX(lock);`, `TEST(a, b) {}`
  noise`\b(?=(?:[A-Z_]|${LINUX.statementPrefix})\w*\s*\()${STATEMENT_START}(?:(?:${CAPITALS}|${LINUX.statementPrefix}\w+)\s*${ARGUMENTS}(?:\s*(?:=[^;]*)?;|\s*\{\s*\}|[ ]*(?=\n))\s*)+`,
  noise`\b(?:static|extern)\s+(?:const\s+)?${CAPITALS}\s*${ARGUMENTS}(?:\s*${MACRO})*\s*(?:=[^;]*)?;`,
  // The last word in a scope: `QT_END_NAMESPACE }`
  noise`${CAPITALS}(?<=[;}]\s*\w+)(?:\s+${CAPITALS}){0,4}(?=\s*\})`,
  // After a name: `int count __initdata = 1;`, `Table table GUARDED_BY(mutex);`
  noise`${MACRO}(?<=(?:\]|[\w>][\s*&]+(?!${TYPE_WORD}|${SPECIFIER}|${QUALIFIER})\w+)\s+\w+)(?<!(?:${SPECIFIER}|${QUALIFIER})\s+\w+\s+\w+)(?:\s*${ARGUMENTS})?(?=\s*[;=])`,
  // Before a declaration that is complete without it: `API int f();`, `Q_OBJECT public:`
  noise`(?:(?:${MACRO}|${CPYTHON.structHead})(?:\s*${ARGUMENTS})?\s+){1,4}(?=${SPECIFIER}|${TYPE_WORD}|const\s+\w+[\s*&:<]+\w|\w[\w:]*[\s*&]+\w+\s*[(;[]|$)`,
  // Between a type and its name: `int WINAPI f()`, `class API Name {`
  noise`${MACRO}(?<=(?:\*|${TYPE_WORD})\s*\w+)(?<!\b(?:struct|union|enum|class)\s+\w+)\s+(?=[\w*])|${CAPITALS}(?<=\b(?:struct|class)\s+\w+)(?:\s*${ARGUMENTS})?\s+(?=(?!final\b)\w+\s*(?:final\s*)?(?:\{|:[^:]))`,
  // But not `int(*pointer)`, nor the arguments in `Table table(16);`
  listsAfter(
    /\w\((?![*&^\d"])(?<!\b(?:decltype|sizeof|alignof|_*typeof_*|_Atomic|noexcept|explicit|requires|_*[aA]ssert|_Static_assert|static_assert|_*asm_*|[A-Z][A-Z\d_]+)\()/,
  ),
];

/** Functions that macros define. */
export const MACRO_DEFINITIONS: readonly LinePattern[] = [
  {
    kind: "function",
    pattern: regex("g")`\n(?:${LINUX.functionDefiner}|${GOOGLETEST.functionDefiner})\s*(${NAME})`,
    rest: "block",
  },
];
