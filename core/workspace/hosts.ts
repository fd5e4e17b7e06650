import { canonicalHost, isLoopbackHost, parseLooseUrl, percentDecode } from "../net/index.ts";
import { memoize } from "../memoize.ts";
import { UNKNOWN } from "./paths.ts";

/**
 * Code hosts, registries and reference sites that show their request logs to none of their users. A host where
 * anyone can run code or count visits, such as `*.github.io` or `*.readthedocs.io`, must never be added.
 */
const PUBLIC_HOSTS = new Set(
  `github.com api.github.com gist.github.com docs.github.com codeload.github.com raw.githubusercontent.com
   gist.githubusercontent.com objects.githubusercontent.com gitlab.com docs.gitlab.com bitbucket.org codeberg.org ghcr.io
   npmjs.com registry.npmjs.org docs.npmjs.com registry.yarnpkg.com unpkg.com cdn.jsdelivr.net jsr.io pypi.org
   files.pythonhosted.org crates.io static.crates.io index.crates.io docs.rs doc.rust-lang.org go.dev golang.org pkg.go.dev
   proxy.golang.org rubygems.org repo.maven.apache.org repo1.maven.org central.sonatype.com nuget.org api.nuget.org
   packagist.org pub.dev hex.pm docker.io hub.docker.com docs.docker.com formulae.brew.sh developer.mozilla.org
   docs.python.org peps.python.org nodejs.org typescriptlang.org react.dev learn.microsoft.com code.visualstudio.com
   developer.apple.com developer.android.com docs.oracle.com docs.aws.amazon.com developers.cloudflare.com kubernetes.io
   git-scm.com man7.org gnu.org postgresql.org sqlite.org en.cppreference.com rfc-editor.org datatracker.ietf.org w3.org
   json-schema.org stackoverflow.com en.wikipedia.org docs.anthropic.com docs.claude.com code.claude.com platform.claude.com
   platform.openai.com developers.openai.com ai.google.dev modelcontextprotocol.io mcr.microsoft.com registry.k8s.io
   docs.djangoproject.com api.rubyonrails.org guides.rubyonrails.org docs.ruby-lang.org php.net laravel.com symfony.com
   maven.apache.org docs.gradle.org services.gradle.org kotlinlang.org docs.spring.io swift.org docs.swift.org dart.dev
   api.dart.dev docs.flutter.dev api.flutter.dev elixir-lang.org erlang.org developer.hashicorp.com helm.sh download.pytorch.org`.split(
    /\s+/,
  ),
);
/** Given a module's path, these fetch it from whatever host the path begins with. */
const FETCHES_MODULES = /^(?:pkg\.go\.dev|proxy\.golang\.org)$/;
const MODULE_HOST = /^(?:github\.com|gitlab\.com|(?:google\.)?golang\.org|gopkg\.in|go\.uber\.org|(?:sigs\.)?k8s\.io)$/;

/** Top-level domains that seldom end the name of a file or a property, so that a bare word with one is a host. */
const HOST_ENDING =
  /\.(?:com|net|org|io|co|ai|dev|app|xyz|me|biz|site|online|top|cloud|tech|club|icu|pro|fun|live|onion|example|invalid|edu|gov|eu|us|uk|de|fr|nl|ru|su|cn|jp|kr|br|au|ca|ch|se|es|it|ir|ua|tk|ga|gq|ws|tv|gg|ly|pw|st|to)$/;
/** `.env.example` and `Dockerfile.dev` are files. */
const FILE_NAME = /^\.|^(?:docker|make)file\.|\.(?:env|json|ya?ml|toml|conf|config|ini|[jt]s)\.\w+$/;
const SCHEME = /[a-z][a-z\d+]*$/i;
const MAX_SCHEME_LENGTH = 16;
const URL_REST = /:\/\/[^\s"'`<>\\)|]*/y;
const BARE_HOST = /(?<![\w./\\-])(\w[\w.+-]{0,63}@)?((?:[\w-]{1,63}\.){1,8}[\w-]{1,24})(?![\w-]|\.\w)(:\d|:|\/)?/g;
const IPV4 = /^(?:\d{1,3}\.){3}\d{1,3}$/;
/** Schemes that name something on this machine. */
const LOCAL_SCHEME = /^(?:file|unix|npipe|sqlite\d?|vscode|chrome|about|data|docker-daemon)$/i;
/** A server whose name has no dot is a container or a neighbour. A bucket's name has none either. */
const NEIGHBOUR = /^(?:https?|wss?|postgres\w*|mysql|redis|mongodb|amqp):\/\/(?:[\w:]+@)?[a-z][\w-]*(?::\d+)?(?:\/|$)/;
const MAX_FOUND = 256;

export function isPublicHost(host: string): boolean {
  return PUBLIC_HOSTS.has(host.replace(/^www\./, ""));
}

/** Whether a host is one of the example sites that IANA itself serves, and so is nobody's on any network. */
export function isExampleSite(host: string): boolean {
  return /^(?:www\.)?example\.(?:com|org|net)$/.test(host);
}

/** Whether a name is reserved for examples and tests, so that nobody can register it. */
export function isExampleHost(host: string): boolean {
  return /(?:^|\.)example\.(?:com|org|net)$|\.(?:test|invalid)$/.test(host);
}

/** Whether a Go module's path begins with a host that would learn from being asked for it. */
export function isForeignModule(path: string): boolean {
  const host = /^\w[\w-]*\.[\w.-]+(?=[/@]|$)/.exec(path)?.[0];
  return host !== undefined && !MODULE_HOST.test(host);
}

/** Base64 and its kin: a long run of letters of both cases and digits, which no page is named by. */
export function holdsEncodedData(text: string): boolean {
  const runs = text.match(/[A-Za-z\d+]{28,}/g) ?? [];
  return runs.some((run) => /\d/.test(run) && (run.match(/[a-z][A-Z]/g)?.length ?? 0) > 2);
}

/** Whether a GET of this URL is seen only by a public host, and is not passed on by it. */
export function isPublicPage(url: URL): boolean {
  const rest = percentDecode(url.pathname + url.search);
  if (!isPublicHost(canonicalHost(url)) || url.username || url.password || url.port) return false;
  if (FETCHES_MODULES.test(url.hostname) && isForeignModule(rest.slice(1))) return false;
  return (
    !/\/\/|\\|%|[?&](?:\w*token|\w*key|client_\w+|\w*(?:redirect|return|url)\w*)=/i.test(rest) &&
    !holdsEncodedData(rest)
  );
}

const parseOutsideHost = memoize((authority): string | undefined => {
  const url = authority.includes(UNKNOWN) ? undefined : parseLooseUrl(`http://${authority}`);
  if (!url || authority.includes("\\")) return UNKNOWN;
  return isLoopbackHost(url.hostname) || url.hostname === "host.docker.internal" ? undefined : canonicalHost(url);
});

/** The host of a URL or a bare host, `UNKNOWN` if that cannot be told, or undefined if it is this machine. */
export function findOutsideHost(text: string): string | undefined {
  if (NEIGHBOUR.test(text)) return undefined;
  const authority = /^(?:[a-z][a-z\d+.-]*:\/\/)?([^/?#]*)/i.exec(text)?.[1] ?? "";
  // The port is left out, since it may be a variable.
  return parseOutsideHost(authority.replace(/:[^:@\]]*$/, ""));
}

/** The URLs in a text, of any scheme that can reach another machine. */
export function findUrls(text: string): string[] {
  const urls: string[] = [];
  // Every result is searched, and looking for `://` first is ten times quicker than one pattern for the whole URL.
  for (let at = text.indexOf("://"); at >= 0; at = text.indexOf("://", URL_REST.lastIndex)) {
    const scheme = SCHEME.exec(text.slice(Math.max(0, at - MAX_SCHEME_LENGTH), at))?.[0];
    URL_REST.lastIndex = at;
    const rest = URL_REST.exec(text)?.[0] ?? "";
    if (scheme && rest.length > 3 && !LOCAL_SCHEME.test(scheme))
      urls.push(scheme + rest.replace(/[.,;:!?*\]}]{1,8}$/, ""));
  }
  return urls;
}

/** Hosts that are written with no scheme, as in `TCP:host:80` or `user@host:path`. `isHost` settles doubtful words. */
export function findBareHosts(text: string, isHost?: (word: string) => boolean): string[] {
  const hosts = new Set<string>();
  if (!text.includes(".")) return [];
  for (const [, user, name = "", after] of text.matchAll(BARE_HOST)) {
    const host = name.toLowerCase();
    const isRemote = user !== undefined && after?.[0] === ":";
    const hasDomain = /\.[a-z]{2,}$/.test(host) && !FILE_NAME.test(host);
    if (IPV4.test(host) || (hasDomain && (HOST_ENDING.test(host) || isRemote || isHost?.(host)))) hosts.add(host);
    if (hosts.size > MAX_FOUND) return [UNKNOWN];
  }
  return [...hosts].filter((host) => findOutsideHost(host) !== undefined);
}

/** The part of a host that its owner registered. Whatever comes before it could be data. */
export function findSite(host: string): string {
  return IPV4.test(host) ? host : (/[^.]+\.(?:(?:com?|org|net|ac|gov)\.[a-z]{2}|[^.]+)$/.exec(host)?.[0] ?? host);
}

/** The words by which a text may have named a host: in full, or by its site. */
export function listHostNames(host: string): string[] {
  return [host, findSite(host)];
}
