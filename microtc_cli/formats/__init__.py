"""Corpora, truths and runs as files: tables, folders of text files, and PAN's XML.

A *trait* is a column to predict, such as gender. A *corpus* has authors and their posts, a *truth*
has their true labels, and a *run* has someone's answers. An *edition* lists the traits and their
allowed classes: those of one year of the PAN shared task, or the user's own.

To read, call `sources.open_source` with the user's `options.ReadOptions`. Then pass the source
to `corpus.read_corpus`, `corpus_stream.stream_authors` or `corpus_truth.read_truth`. They are
built from these parts:

    tables, delimited, nested   the rows of any kind of table
    columns, column_choice      which column holds the ids, the posts and the labels
    rows, author_register       from a table's rows to its authors
    hidden_authors              whether those rows are only the posts of fewer people
    folders, author_files, pan  from a folder's files to its authors
    folder_datasets             from those authors to a Dataset
    places                      where a truth file lies, however a path is spelled
    truth                       from a truth file or a table to a label table
    labels                      from label tables to an edition, and each author's labels

`pooling` joins corpora, `runs` writes answers, and `run_reading` reads them.
"""
