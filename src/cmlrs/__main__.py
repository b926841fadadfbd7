from cmlrs.cli import main

main()
