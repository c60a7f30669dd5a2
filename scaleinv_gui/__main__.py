from scaleinv_gui.launch import main

raise SystemExit(main())
