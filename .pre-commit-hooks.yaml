- id: deskcert-validate
  name: Validate DeskCert suites
  description: Checks DeskCert config and task files, each task against its suite's operations.
  entry: deskcert validate
  language: python
  # A bare tasks/ folder is not enough to go by: Ansible has them too.
  files: (^|/)(deskcert\.config\.(ya?ml|json)|deskcert-suite/tasks/.+\.(ya?ml|json))$
  # One process reads each suite's config once, and reports each of its problems once.
  require_serial: true
