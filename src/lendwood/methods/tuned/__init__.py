"""The default model: RS-RAB on binned trees, in styles whose lengths and mix it chooses itself."""
