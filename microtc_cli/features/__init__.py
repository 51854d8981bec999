"""Features: the inputs of a model's linear *members*, with one row for each author.

specs.py            the contract that every kind of feature fulfils. Start here to add one
terms.py            counts of one tokenizer's terms
weighting.py        the weightings that turn those counts into an SVM's vectors
encoder.py          the mean vector of an author's posts, from a pretrained encoder
encoder_files.py    reads such an encoder from a folder or from the Hugging Face hub
encoder_modules.py  reads the pooling and the layers that it states
encoder_settings.py stores and applies them
encoder_tokens.py   cuts a post into the pieces that it reads
encoder_runtime.py  runs it
onnx_graph.py       looks into an ONNX file without loading it
pretrained.py       reads one file of any pretrained model, from a folder or the hub
static_vectors.py   the sum of the static vectors of an author's tokens
static_files.py     reads such vectors from the wordllama package, a folder or the hub
static_words.py     cuts posts into words, and words into the vectors' tokens
"""
