// The Workers runtime ignores HTTP_PROXY and HTTPS_PROXY. Where one is set, the Worker's requests are handed to a
// relay in this process, which sends them on through the proxy.
import { randomUUID } from "node:crypto";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, LookupFunction } from "node:net";
import { pipeline } from "node:stream/promises";
import ipaddr from "ipaddr.js";
import type { Dispatcher } from "undici";
import { InputError, messageOf } from "../../core/index.ts";
import { isPrivateHost } from "../../core/net/index.ts";

export type Environment = Record<string, string | undefined>;

/** Its value is a secret, so no other local program can use the relay, and it says which network is meant. */
const NETWORK_HEADER = "trifence-network";
/** What Cloudflare answers for a server that it cannot reach. The Worker reports it as a failed request. */
const UNREACHABLE = 523;
const LOOPBACK = "localhost,127.0.0.0/8,::1";

const setting = (env: Environment, name: string): string | undefined =>
  env[name.toLowerCase()] || env[name] || undefined;

/** Reads NO_PROXY as curl does: `*`, domains with their subdomains, addresses and address blocks. A port is optional. */
export function bypassesProxy({ hostname, port, protocol }: URL, noProxy: string): boolean {
  const host = hostname.replaceAll(/[[\]]/g, "");
  const hostAndPort = `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
  return (noProxy.toLowerCase().match(/[^\s,]+/g) ?? []).some((entry) => {
    if (ipaddr.isValidCIDR(entry) && ipaddr.isValid(host)) {
      const [address, block] = [ipaddr.parse(host), ipaddr.parseCIDR(entry)];
      return address.kind() === block[0].kind() && address.match(block);
    }
    const suffix = entry.replace(/^\*?\.?/, ".");
    return entry === "*" || [host, hostname, hostAndPort].some((name) => `.${name}`.endsWith(suffix));
  });
}

function refusePrivate(addresses: { address: string }[]): void {
  if (!addresses.some(({ address }) => isPrivateHost(address))) return;
  throw new Error("its name resolves to a private address");
}

const lookUpPublic: LookupFunction = (host, _options, done) => {
  lookup(host, { all: true })
    .then((addresses) => (refusePrivate(addresses), addresses))
    .then(
      (addresses) => done(null, addresses),
      (error: Error) => done(error, []),
    );
};

/** Gives the function that picks how a URL is reached. */
async function compileRouting(env: Environment): Promise<(url: URL, publicOnly: boolean) => Promise<Dispatcher>> {
  const { Agent, ProxyAgent } = (await import("undici")).default;
  // The Worker has its own deadline, and a stream may be silent for any time.
  const untimed = { headersTimeout: 0, bodyTimeout: 0 };
  const [http, https] = ["HTTP_PROXY", "HTTPS_PROXY"].map((name) => {
    const uri = setting(env, name)?.replace(/^(?!\w+:\/\/)/, "http://");
    if (uri === undefined) return undefined;
    if (!/^https?:/i.test(uri) || !URL.parse(uri)) throw new InputError(`${name} must be http://host:port.`);
    return new ProxyAgent({ ...untimed, uri, proxyTunnel: false });
  });
  const direct = new Agent(untimed);
  const directToPublic = new Agent({ ...untimed, autoSelectFamily: true, connect: { lookup: lookUpPublic } });
  return async (url, publicOnly) => {
    if (publicOnly) refusePrivate([{ address: url.hostname }]);
    const proxy = url.protocol === "https:" ? https : http;
    if (!proxy || bypassesProxy(url, setting(env, "NO_PROXY") ?? LOOPBACK)) return publicOnly ? directToPublic : direct;
    // Behind a proxy, outside names often do not resolve on this machine. Inside names do.
    if (publicOnly) refusePrivate(await lookup(url.hostname, { all: true }).catch(() => []));
    return proxy;
  };
}

/** A service for miniflare, which sends the Worker's requests to the relay. */
interface RelayService {
  external: { address: string; http: { style: 1; injectRequestHeaders: { name: string; value: string }[] } };
}

export interface ProxyRelay {
  anyAddress: RelayService;
  publicOnly: RelayService;
  close(): void;
}

/** Starts the relay, or gives nothing if the environment names no proxy. */
export async function startProxyRelay(env: Environment): Promise<ProxyRelay | undefined> {
  if (!setting(env, "HTTP_PROXY") && !setting(env, "HTTPS_PROXY")) return undefined;
  const route = await compileRouting(env);
  const [anyAddress, publicOnly] = [randomUUID(), randomUUID()];

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { [NETWORK_HEADER]: network, connection: _own, "transfer-encoding": chunked, ...headers } = request.headers;
    if (network !== anyAddress && network !== publicOnly) return void response.writeHead(403).end();
    const url = new URL(request.url ?? "");
    const hangUp = new AbortController();
    response.once("close", () => hangUp.abort());
    const dispatcher = await route(url, network === publicOnly);
    const reply = await dispatcher.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: request.method as Dispatcher.HttpMethod,
      headers,
      body: chunked || headers["content-length"] ? request : undefined,
      signal: hangUp.signal,
    });
    response.writeHead(reply.statusCode, reply.headers).flushHeaders();
    await pipeline(reply.body, response);
  }

  const server = createServer(
    { requireHostHeader: false, requestTimeout: 0, keepAliveTimeout: 0 },
    (request, response) => {
      relay(request, response).catch((error: unknown) => {
        console.error(`trifence: a request by way of the proxy settings failed: ${messageOf(error)}`);
        if (response.headersSent) response.destroy();
        else response.writeHead(UNREACHABLE).end();
      });
    },
  );
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  // Style 1 is `proxy`: the request line holds the whole URL.
  const service = (value: string): RelayService => ({
    external: { address, http: { style: 1, injectRequestHeaders: [{ name: NETWORK_HEADER, value }] } },
  });
  return {
    anyAddress: service(anyAddress),
    publicOnly: service(publicOnly),
    close: () => server.close().closeAllConnections(),
  };
}
