from idspace.cli import main

raise SystemExit(main())
