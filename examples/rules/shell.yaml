# Ordinary work passes. Force pushes, wide deletes and programs that nobody has labelled do not.
version: 1
extends: [claude-code, codex, gemini-cli]

commands:
  git push -f: &force { deny: No force push. }
  git push --force*: *force
  git push --mirror: *force
  git push +*: *force

  git push -d: &delete { deny: No deleting of remote branches. }
  git push --delete: *delete
  git push --prune: *delete
  "git push :*": *delete

  rm /*: &outside { deny: Delete by a path inside the workspace. }
  rm ~*: *outside
  rm ..*: *outside
  sudo: { deny: No root. }

  # A script or a git alias could do any of the above.
  "*": { deny: This program is not known. Label it under commands. }
  ./scripts/test.sh: { legs: [] }

files:
  .git: { denyWrites: Change the repository with git. }
