name: Trifence
description: Replays an AI agent's recorded transcripts and fails the build when a run could have leaked private data.
branding:
  icon: shield
  color: purple

inputs:
  transcripts:
    description: Files, folders or globs, one a line.
    required: true
  policy:
    description: The policy file, read from the base commit. Default is trifence.yaml, else the built-in presets.
  fail-on:
    description: The mildest verdict that fails the step. One of ask (the default), deny and never.
  sarif-file:
    description: Where to write a SARIF report.
  baseline:
    description: A file of accepted findings, read from the base commit.
  untrusted-prompt:
    description: true if an outsider wrote part of each prompt, false if not. Default is true for claude-code-action only.
  vars:
    description: Facts for conditions, one name=value a line. visibility, repository and fork come from the event.
  token:
    description: Reads the base commit when the checkout lacks it. It needs only the contents read permission.
    default: ${{ github.token }}

outputs:
  status:
    description: 0 clean, 1 a call was refused, 2 bad input, 3 no transcript found.
  violations:
    description: Refused calls that no person approved and the baseline does not accept.
  findings:
    description: Calls whose verdict is not allow.
  denied:
    description: Calls that were denied.
  asked:
    description: Calls that needed an approval.
  calls:
    description: Calls that were checked.
  sessions:
    description: Sessions that were checked.
  files:
    description: Transcripts that were read.
  sarif-file:
    description: The SARIF report's path, if one was written.

runs:
  using: node24
  main: action/index.js
