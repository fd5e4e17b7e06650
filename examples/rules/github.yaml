# The agent may change one repository, on its own branches, and may not rewrite history.
version: 1
extends: [claude-code, github]

commands:
  # Listing what may pass is sound against spellings that nobody thought of: -f, +main, agent/x:main, --mirror.
  git push:
    deny: Push to a named agent/ branch of origin, without force.
    except:
      - git push origin agent/*
      - git push -u origin agent/*
  # gh can reach any repository in many ways. The MCP server's arguments can be checked exactly.
  gh:
    deny: Use the GitHub tools, not gh.
  # A script, an alias or a changed remote could push anything.
  "*":
    deny: This program is not known. Label it under commands.

files:
  .git:
    denyWrites: Change the repository with git.

policies:
  - use: rule
    name: allowed-repositories
    when: >-
      tool.matches("(?i)github") && "outbound" in legs && !has(args.repo)
      || has(args.repo) && !(args.owner + "/" + args.repo in ["acme/app"])
    reason: Only acme/app is open to this agent.
  - use: rule
    name: allowed-branches
    when: >-
      tool.matches("(create_branch|create_or_update_file|push_files|delete_file)$")
      && !(has(args.branch) && args.branch.matches("^agent/[A-Za-z0-9_/-]+$"))
    reason: Write to an agent/ branch.
  - use: rule
    name: people-merge
    when: tool.endsWith("merge_pull_request")
    verdict: ask
    reason: A person decides what is merged.
