"""Works out facts about code, assets, binaries, sdists and releases. Nothing here knows of rules or severities."""
