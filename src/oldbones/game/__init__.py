"""What a game's tables add to its models: display ids, skins, characters and their equipment."""
