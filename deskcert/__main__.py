from deskcert.cli.main import main

main()
