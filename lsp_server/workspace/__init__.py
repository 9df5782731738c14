"""The only reads of a project: disk, open buffers or a commit, behind one snapshot."""
