from attnlab.cli.main import main

main()
