version: 1
extends: [claude-code] # labels for its built-in tools; codex and gemini-cli have presets too
