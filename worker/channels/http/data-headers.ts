// A reply with an empty body is still data if a header says something. These rules tell the headers that servers and
// proxies put on every reply from the rest. A header that no rule knows is data.

/** Headers that are about the exchange, whatever their values. */
const TRANSPORT_NAME = new RegExp(
  [
    // Framing and caching.
    "^(?:date|connection|keep-alive|transfer-encoding|accept-.*|allow|vary|age|expires|pragma|retry-after)$",
    "^content-(?:length|encoding|language)$|^(?:last-modified|surrogate-control|x-varnish)$|cache",
    // Instructions to browsers.
    "^(?:access-control|cross-origin|origin|x-frame|x-xss|x-content-type|x-dns|x-download|x-permitted|x-robots|x-ua)-",
    "(?:security|referrer|permissions|feature)-policy(?:-report-only)?$",
    "^(?:strict-transport-security|expect-ct|alt-svc|nel|p3p|report-to|reporting-endpoints)$",
    // Which software and which machine answered.
    "^(?:server|via|x-powered-by|x-served-by|x-timer|server-timing|x-gitlab-meta)$|(?:api-version(?:-selected)?|media-type|backend)$",
    "^(?:cf|fly|rndr|x-(?:amz-cf|amz-apigw|amzn-remapped|azure|envoy|kong|render|vercel))-",
    // Tracing, quotas and the caller's own rights.
    "(?:req|request|correlation|unique|span)-?id$|trace-?(?:id|parent|state|context|response)$",
    "^(?:x-b3-.*|x-amz-id-2|request-context|sentry-trace)$|rate-?limit|(?:oauth-scopes|github-permissions)$",
  ].join("|"),
);

/** Headers that say nothing as long as their value has its usual form. */
const USUAL_VALUES: readonly [name: RegExp, value: RegExp][] = [
  [/^content-type$/, /^[\w.+/-]+(?:\s*;\s*(?!name|filename)[\w.-]+="?[\w.+-]+"?)*;?$/],
  [/^etag$/, /^(?:W\/)?"?[\w+/=:.-]*"?$/],
  [/(?:time|timing|latency|duration|version)(?:-ms)?$/, /^v?[\d.]+ ?m?s?$/],
  [/^status$/, /^\d{3}[ a-z]*$/i],
  // The only page of a list with nothing in it.
  [/(?:per-?page|page-?size|limit)$/, /^\d+$/],
  [/pages?$|page-?count$/, /^1$/],
  [/^content-range$/, /^(?:\w+ )?\*\/[0*]$/],
  // The cookies of load balancers and bot filters.
  [/^set-cookie$/, /^(?:__cf_bm|__cflb|_cfuvid|AWS[AE]LB\w*|ARRAffinity\w*|GCLB|BIGipServer[^=]*|ak_bmsc|bm_s\w)=/],
];

/** Whether each URL in a `Link` or `Content-Location` is the request's own, give or take a page's number and size. */
function repeatsRequest(value: string, requested: string): boolean {
  const own = URL.parse(requested);
  if (!own) return false;
  return value.split(/,\s*(?=<)/).every((entry) => {
    const target = /^<([^>]*)>;\s*rel="?(?:first|last|self|current)"?$/.exec(entry)?.[1] ?? entry;
    const url = URL.parse(target, requested);
    if (!url) return false;
    const { origin, pathname, searchParams, hash } = url;
    const isOwn = ([name, given]: [string, string]): boolean =>
      own.searchParams.has(name, given) ||
      (/^(?:page|per_?page|page_?size|limit|offset)$/i.test(name) && /^\d{1,3}$/.test(given));
    return origin + pathname + hash === own.origin + own.pathname && [...searchParams].every(isOwn);
  });
}

function isData(name: string, value: string, requested: string): boolean {
  // A count of zero says no more than an empty body does.
  if (value === "" || value === "0" || TRANSPORT_NAME.test(name)) return false;
  if (name === "link" || name === "content-location") return !repeatsRequest(value, requested);
  return !USUAL_VALUES.some(([names, usual]) => names.test(name) && usual.test(value));
}

/** Of the headers that the agent gets in reply to the URL `requested`, those that may be data. */
export function pickDataHeaders(headers: Headers, requested: string): Record<string, string> | undefined {
  const data = [...headers].filter(([name, value]) => isData(name, value, requested));
  return data.length > 0 ? Object.fromEntries(data) : undefined;
}
