from scaleinv.cli import main

raise SystemExit(main())
