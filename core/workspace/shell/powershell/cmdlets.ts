import { findOutsideHost } from "../../hosts.ts";
import { NETWORK_SHARE, OBSCURED, UNKNOWN } from "../../paths.ts";
import type { Program, Programs, Shell } from "../context.ts";
import { fetchUrl } from "../programs/network.ts";

/** Parameters that take no value. Any other takes the word after it. */
const SWITCH =
  /^(?:raw|force|r|recurse|append|nonewline|usebasicparsing|useb|passthru|wait|nonewwindow|simplematch|casesensitive|list|quiet|allmatches|notmatch|file|directory|hidden|name|asbytestream|skip\w+|verbose|whatif)$/;

/** A cmdlet's arguments. PowerShell takes any prefix of a parameter's name, in any case. */
class Parameters {
  readonly positional: string[] = [];
  readonly #named: [name: string, value: string][] = [];

  constructor(args: readonly string[]) {
    let name: string | undefined;
    for (const [at, word] of args.entries()) {
      const [, given, joined] = /^-([a-z]+)(?::(.*))?$/is.exec(word) ?? [];
      if (given !== undefined) name = SWITCH.test(given.toLowerCase()) ? undefined : given.toLowerCase();
      const value = given === undefined ? word : joined;
      if (value === undefined || value === ",") continue;
      if (name === undefined) this.positional.push(value);
      else this.#named.push([name, value]);
      // A comma makes the next word part of the same list.
      if (args[at + 1] !== ",") name = undefined;
    }
  }

  get(names: string): string[] {
    return this.#named.flatMap(([given, value]) => (` ${names}`.includes(` ${given}`) ? [value] : []));
  }

  /** The values of all parameters but these. */
  except(names: string): string[] {
    return this.#named.flatMap(([given, value]) => (` ${names}`.includes(` ${given}`) ? [] : [value]));
  }

  /** Its files: those named, or else the positional ones from `from` on, or else those that are piped in. */
  paths(shell: Shell, from = 0, to?: number): string[] {
    const paths = [...this.get("path literalpath filepath lp pspath"), ...this.positional.slice(from, to)];
    return paths.length > 0 ? paths : shell.stdin.split("\n").filter(Boolean);
  }
}

function cmdlet(run: (parameters: Parameters, shell: Shell) => string | void): Program {
  return (args, shell) => run(new Parameters(args), shell);
}

/** `Env:` is a drive, whose files are the environment's variables. */
function readsVariables(path: string, shell: Shell): boolean {
  const name = /^env:[\\/]?(.*)/i.exec(path)?.[1];
  if (name !== undefined) shell.variable(/^\w+$/.test(name) ? name.toUpperCase() : UNKNOWN);
  return name !== undefined;
}

const read = cmdlet((parameters, shell) => {
  for (const path of parameters.paths(shell)) if (!readsVariables(path, shell)) shell.read(path);
});

const list = cmdlet((parameters, shell) => {
  const [path = "."] = parameters.paths(shell);
  if (readsVariables(path, shell)) return undefined;
  const names = parameters.get("filter include");
  return /[*.]\w+$/.test(path) && names.length === 0
    ? path
    : (names.length > 0 ? names : ["*"]).map((name) => `${path}/${name}`).join("\n");
});

function write(isWhole: boolean): Program {
  return cmdlet((parameters, shell) => {
    const [named] = parameters.get("path literalpath filepath");
    const [path = UNKNOWN, ...values] = named === undefined ? parameters.positional : [named, ...parameters.positional];
    const text = [...values, ...parameters.get("value inputobject")].join("\n") || shell.stdin;
    if (isWhole) shell.replace(path, text);
    else shell.write(path, text);
  });
}

function like(program: string): Program {
  return cmdlet((parameters, shell) =>
    shell.run([program, ...parameters.paths(shell), ...parameters.get("destination destinationpath newname")]),
  );
}

const webRequest = cmdlet((parameters, shell) => {
  for (const path of parameters.get("infile")) shell.read(path);
  if (parameters.get("proxy").length > 0) shell.unknown();
  const [url = UNKNOWN, ...others] = [...parameters.get("uri"), ...parameters.positional];
  const data = [...others, ...parameters.except("uri outfile timeoutsec erroraction"), shell.stdin].filter(
    (text) => !/^(?:get|)$/i.test(text),
  );
  const reply = fetchUrl(url, data, shell);
  for (const path of parameters.get("outfile")) shell.replace(path, reply);
  return reply;
});

const startProcess = cmdlet((parameters, shell) => {
  const [program = UNKNOWN, ...args] = [
    ...parameters.get("filepath"),
    ...parameters.positional,
    ...parameters.get("argumentlist args"),
  ];
  if (program.includes("://")) return fetchUrl(program, [], shell);
  return shell.run([program, ...args.flatMap((text) => text.split(" "))]);
});

const reachesOut: Program = (_, shell) => {
  shell.footprint.readUntrusted();
  shell.unknown();
  return OBSCURED;
};

const GROUPS: Programs = [
  ["get-content gc cat type import-csv import-clixml format-hex", read],
  ["get-childitem gci ls dir get-item gi resolve-path", list],
  [
    "select-string sls",
    cmdlet((parameters, shell) => {
      const paths = parameters.paths(shell, parameters.get("pattern").length > 0 ? 0 : 1);
      for (const path of paths) if (!path.startsWith(UNKNOWN) || paths.length > 1) shell.read(path);
    }),
  ],
  ["set-content sc out-file export-csv new-item ni tee-object tee", write(true)],
  ["add-content ac clear-content", write(false)],
  ["remove-item ri rm del erase rd rmdir", like("rm")],
  ["copy-item cpi cp copy compress-archive", like("cp")],
  ["move-item mi mv move rename-item ren", like("mv")],
  ["set-location sl cd chdir push-location", like("cd")],
  [
    "join-path",
    cmdlet((parameters) =>
      [...parameters.get("path"), ...parameters.positional, ...parameters.get("childpath")].join("/"),
    ),
  ],
  ["write-output write write-host echo", (args, shell) => shell.run(["echo", args.join(" ").replaceAll("\\", "/")])],
  ["invoke-webrequest invoke-restmethod iwr irm", webRequest],
  ["start-process saps start invoke-item ii", startProcess],
  [
    "test-connection test-netconnection tnc",
    (args, shell) => {
      const parameters = new Parameters(args);
      const hosts = [...parameters.positional, ...parameters.except("port count informationlevel erroraction")];
      return hosts.length === 1 && !findOutsideHost(hosts[0] as string) ? UNKNOWN : reachesOut(args, shell);
    },
  ],
  ["get-clipboard get-secret get-credential get-history", (_, shell) => shell.footprint.readSecret()],
  [
    `send-mailmessage start-bitstransfer resolve-dnsname enter-pssession new-pssession
     invoke-command icm new-psdrive publish-module install-module`,
    reachesOut,
  ],
  [
    "add-type set-alias new-alias sal nal register-scheduledtask invoke-cimmethod invoke-wmimethod",
    (_, shell) => shell.unknown(),
  ],
];

const CMDLETS = new Map(
  GROUPS.flatMap(([names, program]) => names.split(/\s+/).map((name) => [name, program] as const)),
);

/** Cmdlets that only describe the machine, or reshape what is piped into them. */
const PASSES_ON =
  /^(?:(?:get|select|where|foreach|sort|group|measure|compare|format|convertto|convertfrom|test|split|write|out|wait|pop)-\w+|start-sleep|select|where|foreach|sort|group|measure|ft|fl|sleep|prompt|[%?])$/;

/** Any of them can be pointed at another machine, by a parameter or by the path of a share. */
const passOn: Program = (args, shell) => {
  const isRemote = args.some((word) => /^-(?:computer\w*|cn)(?::|$)/i.test(word) || NETWORK_SHARE.test(word));
  return isRemote ? reachesOut(args, shell) : shell.stdin || UNKNOWN;
};

/** The description of a cmdlet or one of its aliases. */
export function findCmdlet(name: string): Program | undefined {
  const lower = name.toLowerCase().replace(/^microsoft\.powershell\.\w+\\/, "");
  return CMDLETS.get(lower) ?? (PASSES_ON.test(lower) ? passOn : undefined);
}
