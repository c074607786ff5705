import sys

from botmux.cli.main import main

sys.exit(main())
