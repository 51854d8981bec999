"""What is particular to each network's exports. The readers know no network by name."""

# What stands in place of a post that is gone. It counts only as the whole of a post.
REMOVED_POSTS = frozenset({"[removed]", "[deleted]", "[ Removed by Reddit ]"})
