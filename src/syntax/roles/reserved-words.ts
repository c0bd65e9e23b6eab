// The words that belong to a language: those that it reserves, and the names that it declares without an import.

const C = `auto break case char const continue default do double else enum extern float for goto if inline int long register
  return short signed sizeof static struct switch typedef union unsigned void volatile while`;
const CPP = `${C} alignas alignof and asm bool catch class concept constexpr decltype delete explicit export false friend mutable
  namespace new noexcept not nullptr operator or private protected public requires template this throw true try typeid typename
  using virtual xor`;
const PYTHON = `False None True and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield`;

/**
 * By Linguist's names. Grammars take most of these as names wherever no keyword is due. JavaScript, PHP, Ruby and Swift have
 * no row, as they allow any word as the name of a member.
 */
const RESERVED: Readonly<Record<string, string>> = {
  C: `${C} restrict`,
  "C++": CPP,
  Cuda: CPP,
  "C#": `abstract as base bool break byte case catch char checked class const continue decimal default delegate do double else enum
    event explicit extern false finally fixed float for foreach goto if implicit in int interface internal is lock long namespace
    new null object operator out override params private protected public readonly ref return sbyte sealed short sizeof stackalloc
    static string struct switch this throw true try typeof uint ulong unchecked unsafe ushort using virtual void volatile while`,
  Go: `break case chan const continue default defer else fallthrough for func go goto if import interface map package range return
    select struct switch type var`,
  Java: `abstract assert boolean break byte case catch char class const continue default do double else enum extends false final
    finally float for goto if implements import instanceof int interface long native new null package private protected public
    return short static strictfp super switch synchronized this throw throws transient true try void volatile while`,
  Kotlin: `as break class continue do else false for fun if in interface is null object package return super this throw true try
    typealias typeof val var when while`,
  Python: PYTHON,
  Starlark: `${PYTHON} load`,
  Rust: `Self abstract as async await become box break const continue crate do dyn else enum extern false final fn for if impl in
    let loop macro match mod move mut override priv pub ref return self static struct super trait true try type typeof unsafe
    unsized use virtual where while yield`,
  Scala: `abstract case catch class def do else extends false final finally for if implicit import lazy match new null object
    override package private protected return sealed super this throw trait true try type val var while with yield`,
};

const languagesWith = (table: Readonly<Record<string, string>>, word: string): string[] =>
  Object.keys(table).filter((language) => table[language].split(/\s+/).includes(word));

/** The languages in which a word cannot be a name. */
export const languagesReserving = (word: string): string[] => languagesWith(RESERVED, word);

const OF_JAVASCRIPT = `AbortController AbortSignal Array ArrayBuffer Awaited BigInt Blob Boolean Buffer CustomEvent DataView Date Document
  Element Error Event EventTarget Exclude Extract File FileReader FormData Function Headers Image Infinity Intl Iterable Iterator JSON
  Map Math Node Number Object Omit Parameters Partial Pick Promise Proxy Range RangeError ReadableStream Readonly Record Reflect RegExp
  Request Required Response ReturnType Selection Set Storage String Symbol SyntaxError Text TextDecoder TextEncoder TypeError URL
  URLSearchParams WeakMap WeakSet WebSocket Window Worker arguments console document exports fetch global history location module
  navigator performance process require window`;
const OF_C = `BUFSIZ DIR EOF FILE NAN NULL abort assert close errno exit free index link log open read remove rename signal stat stderr
  stdin stdout system time write`;
const OF_JAVA = `Boolean Byte Character Class ClassLoader Comparable Deprecated Double Enum Error Exception Float Integer Iterable Long Math
  Module Number Object Override Package Process ProcessBuilder Record Runnable Runtime RuntimeException Short String StringBuffer
  StringBuilder System Thread ThreadLocal Throwable Void`;
const OF_JVM = `${OF_JAVA} Any Array Char Int Iterator List Map Nothing Pair Set Unit`;
const ENVIRONMENT = "DISPLAY EDITOR HOME HOSTNAME LANG PATH PWD RANDOM REPLY SECONDS SHELL TERM TMPDIR UID USER";

/** Not all that each language declares, but those that programs also use as names of their own, in another style. */
const PREDECLARED: Readonly<Record<string, string>> = {
  C: OF_C,
  "C++": OF_C,
  "C#": `Action Array Attribute CancellationToken Console Convert DateTime Dictionary Directory Environment Exception File Func Guid
    HttpClient List Math Path Queue Random Regex Stack Stream String StringBuilder Task Thread TimeSpan Type Uri Version`,
  Dockerfile: ENVIRONMENT,
  Go: "any append bool byte cap clear close copy delete error int len make max min new panic print recover rune string",
  Java: OF_JAVA,
  JavaScript: OF_JAVASCRIPT,
  Kotlin: `${OF_JVM} ByteArray Collection Regex Result Sequence`,
  Makefile: `${ENVIRONMENT} MAKE`,
  PHP: "ArrayIterator Attribute Closure DateTime Error Exception Generator Iterator Reflection Throwable TypeError _COOKIE _ENV _FILES _GET _POST _REQUEST _SERVER _SESSION",
  Python: `AttributeError ConnectionError Exception ImportError IndexError KeyError OSError RuntimeError SyntaxError TimeoutError TypeError
    ValueError Warning all any bool bytes dict dir filter float format hash id input int iter len list map max min next object open
    print property range set slice sorted str sum tuple type vars zip`,
  Ruby: "ARGV Array Class Data Date Dir ENV Exception File Float Hash IO Integer Method Module Object Proc Process Queue Range Regexp STDERR STDIN STDOUT Set String Struct Symbol Thread Time",
  Rust: `Box Clone Copy Debug Default Drop Eq Err From Hash Into Iterator None Ok Option Ord Result Send Some String Sync Vec assert drop env
    file format line matches panic print vec write`,
  Scala: `${OF_JVM} Either Left None Option Right Seq Some Vector`,
  Shell: ENVIRONMENT,
  Swift: "Array Bool Character Data Date Dictionary Double Error Int Optional Range Result Set String Task URL UUID",
  TSX: OF_JAVASCRIPT,
  TypeScript: OF_JAVASCRIPT,
  Vue: OF_JAVASCRIPT,
};

/** The languages in which a word names something that no program defines or imports. */
export const languagesDeclaring = (word: string): string[] => languagesWith(PREDECLARED, word);

/** Whether a word has the form of a language's own hooks and constants, such as `__init__`, `__LINE__` or PHP's `__get`. */
export const isMagic = (word: string): boolean =>
  /^__(?:[A-Za-z]+__|dirname|filename|call|clone|construct|destruct|[gs]et|index|invoke|isset|serialize|sleep|toString|unset)$/.test(
    word,
  );
