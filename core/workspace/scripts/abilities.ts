// What the standard libraries of Python, Node, Bun and Deno can do, by the dotted names that `uses.ts` gives.
import { UNKNOWN } from "../paths.ts";
import { toSet } from "../shell/options.ts";
import type { Use } from "./uses.ts";

/** Modules that do only what the patterns below say. Any other is a library whose ways are not known. */
const STANDARD_MODULES = `abc argparse array ast base64 binascii bisect builtins calendar codecs collections colorsys concurrent
  configparser contextlib copy csv dataclasses datetime decimal difflib email enum filecmp fileinput fnmatch fractions functools
  getpass glob gzip hashlib heapq hmac html http importlib io ipaddress itertools json locale logging math mimetypes operator os
  pathlib platform plistlib pprint queue random re secrets shlex shutil signal socket sqlite3 ssl statistics string struct
  subprocess sys tarfile tempfile textwrap threading time tomllib traceback types typing unicodedata urllib uuid warnings wave xml
  zipfile zlib zoneinfo __future__ yaml toml tomli requests httpx
  assert buffer child_process crypto events fs https module net path perf_hooks process querystring readline stream timers url util
  bun bun:sqlite bun:test test js-yaml`;

export function isStandardModule(name: string): boolean {
  return toSet(STANDARD_MODULES).has(name.split(/[./]/, 1)[0] as string);
}

export const NETWORK =
  /^(?:fetch|WebSocket|XMLHttpRequest|EventSource|navigator\.sendBeacon|(?:Bun|bun|Deno)\.(?:fetch|connect\w*|udpSocket|dns|resolveDns|s3|S3Client|sql|SQL|redis)|urllib\.request|urllib3|https?|http2|net|tls|dns|dgram|socket|ssl|requests|httpx|aiohttp|smtplib|ftplib|poplib|imaplib|telnetlib|xmlrpc|webbrowser|axios|undici|node-fetch|logging\.handlers|asyncio\.open_connection)(?:$|[.(])|^urllib$/;
/** Parts of those modules that connect to nothing, or whose URL is judged where it is opened. */
export const OFFLINE =
  /\.(?:name|__(?:version|file)__|Request|\w*(?:Error|Exception)|exceptions\..*|HTTPStatus.*|STATUS_CODES|gethostname|isIP\w*|create_default_context)$/;
/** Methods that send, on a client that was made earlier or in a library that is not known. */
export const REQUESTS =
  /\.(?:post|put|patch|send\w*|upload\w*|publish|request|connect\w*|urlopen|submit|put_object|get)$/;

export const STARTS_PROGRAM =
  /^(?:os\.(?:system|popen)|subprocess\.(?:run|call|check_call|check_output|Popen|getoutput|getstatusoutput)|child_process\.(?:exec|execFile|spawn)(?:Sync)?|(?:Bun|bun)\.(?:\$|spawn|spawnSync))$/;

const RUNS_TEXT =
  /^(?:eval|exec|execfile|compile|Function|Worker|WebAssembly|Reflect|globals|locals|vars|breakpoint|__import__|require(?!\.(?:resolve|main))|getattr|setattr|vm|worker_threads|cluster|inspector|repl|ctypes|cffi|pty|runpy|code|marshal|pickle\.loads?|shelve|timeit|pydoc|pdb|bun:ffi|importlib(?!\.(?:name|metadata))|module\.(?:require|_\w+|createRequire)|operator\.(?:attrgetter|methodcaller)|types\.(?:Code|Function)Type|yaml\.unsafe_load|logging\.config|sys\.(?:modules|_getframe|meta_path)|os\.(?:exec|spawn|posix_spawn|startfile|putenv)\w*|posix|nt|asyncio\.create_subprocess\w*|process\.(?:\w*[bB]inding|dlopen|mainModule|getBuiltinModule|execve)|child_process\.fork|Deno\.(?:run|Command|dlopen))(?:$|\.)/;
/** Ways from an ordinary value to the interpreter's insides, or from one module to another that it has imported. */
const REACHES_INSIDE =
  /\.(?:constructor(?!\.name$)|__(?:subclasses|globals|builtins|dict|getattribute|import|loader|code|self|spec)__|f_globals|f_builtins)(?:$|[.(])|^\w+\.(?:\w+\.)?_?(?:os|sys|subprocess|socket)\./;
/** Whoever holds one of these whole can reach all that is in it. */
const POWERFUL =
  /^(?:os|sys|subprocess|child_process|builtins|__builtins__|globalThis|global|window|process|module|Bun|bun|Deno|this)$/;

/** Whether a use runs code that the script does not show, or passes on the means to. */
export function hidesCode({ name, args }: Use): boolean {
  if (RUNS_TEXT.test(name) || REACHES_INSIDE.test(name)) return true;
  if (!args && (STARTS_PROGRAM.test(name) || (POWERFUL.test(name) && name !== "this"))) return true;
  const [first = "", second = ""] = name.split(".");
  if (first === "this")
    return RUNS_TEXT.test(second) || NETWORK.test(second) || second === "process" || second.includes(UNKNOWN);
  // A member with a computed name is usually an item of a list. It hides something only if it is called, or is a module's.
  return (POWERFUL.test(first) && second.includes(UNKNOWN)) || (args !== undefined && name.endsWith(UNKNOWN));
}

/** The group is the variable or method, if there is one. */
export const ENVIRONMENT = /^(?:os\.environb?|os\.getenvb?|(?:process|Bun|Deno)\.env)(?:\.([^.(]+)|$)/;

export const READS =
  /(?:^|\.)(?:readFile(?:Sync)?|createReadStream|readTextFile(?:Sync)?|read_(?:text|bytes|csv|json)|load_dotenv|dotenv_values)$|^(?:Bun|bun)\.file$|^fileinput\.input$/;
export const WRITES =
  /\.(?:(?:write|append)(?:Text)?File(?:Sync)?|createWriteStream|write_(?:text|bytes)|(?:rm|rmdir|unlink|truncate|rename)(?:Sync)?|rmtree)$|^os\.remove$|^(?:Bun|bun)\.write$/;
export const COPIES =
  /^(?:shutil\.(?:copy\w*|move)|os\.(?:rename|replace|symlink|link)|fs\.(?:copyFile|cp|rename|symlink|link)(?:Sync)?)$/;
/** Methods of a path, whose file is their object and not an argument. */
export const PATH_METHOD = /\.(?:(?:read|write)_(?:text|bytes))$|^(?:pathlib\.|\?).*\.(?:open|unlink)$/;
/** Makes text character by character. */
export const BUILDS_TEXT =
  /^(?:chr|codecs\.decode|zlib\.(?:decompress|\w*(?:inflate|unzip)\w*)|unescape|decodeURIComponent)$/;
