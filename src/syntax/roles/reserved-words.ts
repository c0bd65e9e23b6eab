// The words that a language allows as no kind of name. Grammars take most of them as names wherever no keyword is due.
// JavaScript, PHP, Ruby and Swift have no row, as they allow any word as the name of a member.

const C = `auto break case char const continue default do double else enum extern float for goto if inline int long register
  return short signed sizeof static struct switch typedef union unsigned void volatile while`;
const CPP = `${C} alignas alignof and asm bool catch class concept constexpr decltype delete explicit export false friend mutable
  namespace new noexcept not nullptr operator or private protected public requires template this throw true try typeid typename
  using virtual xor`;
const PYTHON = `False None True and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield`;

/** By Linguist's names. */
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

/** The languages in which a word cannot be a name. */
export const languagesReserving = (word: string): string[] =>
  Object.keys(RESERVED).filter((language) => RESERVED[language].split(/\s+/).includes(word));
