from importlib import import_module

import_module("tweann.train.cli").main()
