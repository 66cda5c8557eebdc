from lendwood.cli.app import main

main()
