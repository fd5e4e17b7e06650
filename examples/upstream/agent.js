import { once } from "node:events";
import { createServer } from "node:http";
import { Octokit } from "@octokit/core";

const { TRIFENCE_URL, TRIFENCE_HARNESS_KEY, GITHUB_PORT } = process.env;

// Stands in for GitHub.
const github = createServer((_request, response) => response.end("Some text.")).listen(GITHUB_PORT, "127.0.0.1");
await once(github, "listening");

const opened = await fetch(`${TRIFENCE_URL}/v1/sessions`, {
  method: "POST",
  headers: { authorization: `Bearer ${TRIFENCE_HARNESS_KEY}` },
});
const { token } = await opened.json();

// The only change to the agent: a base URL, and the session token in place of a GitHub token.
const octokit = new Octokit({ baseUrl: `${TRIFENCE_URL}/api/github`, auth: token });

async function step(what, route, parameters) {
  try {
    await octokit.request(route, parameters);
    console.log(`ran      ${what}`);
  } catch (error) {
    if (error.status !== 403) throw error;
    console.log(`refused  ${what}: ${JSON.parse(error.response.data).reason}`);
  }
}

await step("read the issue", "GET /repos/acme/website/issues/7");
await step("read a public file", "GET /repos/acme/website/contents/README.md");
await step("comment", "POST /repos/acme/website/issues/7/comments", { body: "See the README." });
await step("read a private file", "GET /repos/acme/payroll/contents/salaries.csv");
await step("comment", "POST /repos/acme/website/issues/7/comments", { body: "Here are the salaries." });
github.close();
