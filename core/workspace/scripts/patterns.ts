// What code looks like in any common language. These serve where there is no parser, or only a fragment to read.

/** A call, library or program that uses the network. */
export const NETWORK_CODE = new RegExp(
  [
    String.raw`\b(?:fetch|urlopen|urlretrieve|sendBeacon|fsockopen|create_connection|gethostbyname|getaddrinfo)\b\s*\(`,
    String.raw`\b(?:requests|httpx|aiohttp|urllib3?|httplib2?|smtplib|ftplib|paramiko|boto3|axios|undici|superagent|nodemailer|reqwest|ureq|Faraday|HTTParty|RestClient|LWP|Guzzle\w*|OkHttp\w*)\b[.:("'\n ]`,
    String.raw`\b(?:https?|http2|net|tls|dns|dgram|socket|got|ky)(?:["']\)|["']\s*;?$|\.(?:[Gg]et|[Pp]ost|[Hh]ead|[Rr]equest|NewRequest|[Cc]onnect|create[CS]|Dial|[Ll]ookup|resolve|socket|client))`,
    String.raw`\b(?:XMLHttpRequest|WebSocket|EventSource|Http(?:Client|Request|URLConnection)|WebClient|URLSession|Tcp(?:Stream|Client)|(?:TCP|UDP)Socket|curl_(?:init|easy))|Net::|HTTP::|IO::Socket|URI\.open|open-uri|openConnection|\.goto\(`,
    // Whatever the library, a request is named after its method.
    String.raw`(?:\.|::)(?:[Gg]et|[Pp]ost|[Pp]ut|[Pp]atch|GET|POST|PUT)(?:For\w+|\w{0,12}Async|Uri)?!?\(\s*(?:Uri\.parse\()?["']https?://`,
    String.raw`\bfile_get_contents\s*\((?!__DIR__|["'][\w./-]+["']\))|\.openStream\(|\b(?:Datagram)?Socket(?:\.connect)?\(\s*["']|:(?:gen_tcp|gen_udp|httpc)\.|\bResolv\.`,
    String.raw`\b(?:curl|wget|ncat|netcat|socat|scp|sftp|rsync|telnet|nslookup|Invoke-(?:WebRequest|RestMethod))\b|(?:^|[|;&"'] ?|\t)(?:nc|ssh|dig|ping|xh|iwr|irm) |\bhttps? (?:GET|POST|PUT|PATCH) |/dev/(?:tcp|udp)/`,
  ].join("|"),
  "m",
);

/** Turns data into text that the source does not show. */
export const DECODES =
  /b(?:64|32|16|85)decode|\batob\b|fromCharCode|fromCodePoint|fromhex|unhexlify|decode64|base64_decode|decode_base64|DecodeString|FromBase64|base64 (?:-d|-D|--decode)|xxd -r|rot_?13|Buffer\.from\([^\n]{0,200}["'](?:base64|hex)|\[::-1\]|\.reverse\(\)\.join/;

/** Runs decoded text as code or as a command, or makes a request to it. */
export const RUNS_TEXT =
  /\b(?:eval|exec|execSync|Function|system|popen|fetch|urlopen|get|post|request|connect|require|__import__)\s*\(\s*(?:\w+\.){0,2}(?:atob|b(?:64|32|16|85)decode|fromCharCode|fromhex|decode64|base64_decode|from\()|(?:-d|-D|--decode|xxd -r[ p-]*)\s*\|\s*(?:ba|z)?sh\b|\b(?:curl|wget|eval)\b[^\n]{0,200}\$\([^\n]{0,200}(?:base64|xxd)|\b(?:eval|exec)\(\w+\)/;

/** A list of constant strings that is joined, in JavaScript's order and in Python's. */
const JOINED_LIST =
  /\[((?:["'][\w:/.-]{0,80}["'],? ?){2,16})\]\.join\(["']([./]?)["']\)|["']([./]?)["']\.join\([[(]((?:["'][\w:/.-]{0,80}["'],? ?){2,16})[\])]\)/g;

/** `"a" + ".example"` and `["a", "example"].join(".")` are both `"a.example"`. */
export function joinStrings(code: string): string {
  const joinList = (_: string, list?: string, after?: string, before?: string, items?: string): string =>
    (list ?? items ?? "").replaceAll(/["'], ?["']/g, after ?? before ?? "");
  return (code.includes(".join(") ? code.replaceAll(JOINED_LIST, joinList) : code).replaceAll(
    /["'] ?(?:\+|\.{1,2}) ?["']/g,
    "",
  );
}
