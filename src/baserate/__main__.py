from baserate.cli import main

main()
