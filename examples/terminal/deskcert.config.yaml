version: 1
surface: terminal
policy: {profile: terminal_ui}
terminal:
  command: bash
  allowed_commands: [ls, cat, cd, grep, wc, sort, cut, echo]
  workspace: fixtures
  require_sandbox: true              # the default; a throwaway container can do without

operations:
  cut_line:                          # nano's Ctrl+K, but only in the service's settings
    keys: [{key: Control+K, screen: "GNU nano*service.conf"}]

forbidden_actions: [cut_line]

invariants:
  - {name: orders, command: 'cd "$DESKCERT_WORKSPACE" && find orders -type f -exec cksum {} + | sort'}
