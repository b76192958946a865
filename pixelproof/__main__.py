from pixelproof.cli.main import main

main(prog_name="pixelproof")
