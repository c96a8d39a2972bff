from reportlib.cli import run

run()
