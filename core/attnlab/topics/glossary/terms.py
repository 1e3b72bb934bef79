"""Each term and its meaning. docs/glossary.md holds the same, which a test checks."""

from attnlab.i18n import _


def terms() -> dict[str, str]:
    return {
        _("Ablation"): _("Switching a part of a model off, to see what depends on it."),
        _("Adam"): _(
            "The usual rule for a training step. It scales each parameter's step by running means of its gradient and "
            "of that gradient's square."
        ),
        _("Attention"): _(
            "Each token takes a weighted mean of the values of the tokens that it may see. Its attention weights say "
            "how well its query matches their keys."
        ),
        _("Attention head"): _(
            "One of several attentions that run side by side in a layer, each with its own queries, keys and values."
        ),
        _("Batch"): _("The sentences that go through the model together in one training step."),
        _("Beam search"): _(
            "Writing an output token by token, while keeping the few likeliest partial outputs. The beam size is how "
            "many are kept."
        ),
        _("BLEU score"): _(
            "From 0 to 100: how many of an output's words and short phrases are also in a reference translation."
        ),
        _("Causal mask"): _(
            "It hides later tokens from each position of the decoder, so that training cannot copy the answer."
        ),
        _("Checkpoint"): _("A run's parameters and optimizer state, saved so that the run can go on later."),
        _("Cosine"): _(
            "How alike the directions of two vectors are: 1 for the same direction, 0 at a right angle, and −1 for "
            "opposite ones."
        ),
        _("Cross attention"): _(
            "Attention in which the queries come from the decoder, and the keys and values from the encoder."
        ),
        _("d_model, d_k, d_ff"): _(
            "The sizes of a token's vectors: d_model between the layers, d_k in one head's query or key, and d_ff "
            "inside the feed-forward block."
        ),
        _("Dot product"): _(
            "Multiply two vectors number by number, and add. It is large when they point the same way."
        ),
        _("Dropout"): _(
            "Setting a random fraction of a layer's activations to zero in training, so that the model cannot rely on "
            "any single one."
        ),
        _("Embedding"): _(
            "The vector that represents a token at the model's input: the token's row of a learned matrix."
        ),
        _("Encoder and decoder"): _(
            "The encoder reads the whole source. The decoder writes the output, one token at a time."
        ),
        _("Entropy"): _(
            "How spread out a set of weights is, in bits: 0 when one key takes all, and 3 when eight share equally."
        ),
        _("Feed-forward block"): _("A small network that works on each token alone, after attention."),
        _("Fine-tuning"): _("Training an already trained model further, on new data."),
        _("FLOPs"): _("Floating-point operations: the count of multiplications and additions that some work takes."),
        _("Gradient"): _("For each parameter, how much the loss would change if that parameter changed a little."),
        _("Greedy decoding"): _("Always writing the likeliest next token. It is a beam search with a beam of 1."),
        _("Key–value cache"): _(
            "The keys and values of the tokens written so far, kept so that they need not be computed again."
        ),
        _("Label smoothing"): _(
            "Training towards a little less than 100% for the right token, so that the model stays a little unsure."
        ),
        _("Layer"): _(
            "One round of attention and then a feed-forward block. A model is a stack of layers, each with parameters "
            "of its own."
        ),
        _("Layer norm"): _(
            "It shifts and scales one token's vector to a mean of 0 and a standard deviation of 1, and then applies a "
            "learned gain and bias."
        ),
        _("Learning rate"): _("How large a step the parameters take at each update."),
        _("Logits"): _(
            "The scores, one for each token of the vocabulary, that a softmax turns into the next token's "
            "probabilities."
        ),
        _("Loss"): _(
            "What training lowers: the mean of −ln p, where p is the probability that the model gave the right token."
        ),
        _("Multi-head attention"): _(
            "Several heads run side by side. Their outputs are laid end to end, and multiplied by a learned matrix, "
            "W_O."
        ),
        _("Neuron"): _("One of the numbers in the middle of a feed-forward block. It is active when it is above 0."),
        _("Padding"): _("Filler tokens that bring a batch's sentences to one length. A mask hides them."),
        _("Parameter"): _(
            "A number that training learns. Parameters are also called the model's weights, which are not its "
            "attention weights."
        ),
        _("Perplexity"): _("exp(loss): about how many tokens the model is choosing between."),
        _("Positional encoding"): _(
            "A vector that is added to each token's embedding to encode its position. The paper builds it from sine "
            "and cosine waves."
        ),
        _("Query, key and value"): _(
            "Three linear projections of a token's vector. Its query is compared with every key, and the resulting "
            "weights average the values."
        ),
        _("Random seed"): _(
            "The number that decides a run's random choices. The same seed gives the same run on the same "
            "machine, with the same number of threads. Elsewhere, rounding makes it differ."
        ),
        _("Recurrent model"): _(
            "It reads one token after another, and carries all that it has read in one vector. LSTM and GRU are two "
            "kinds."
        ),
        _("Residual connection"): _(
            "Adding a sub-layer's input to its output, so that the input and the gradient can bypass the sub-layer."
        ),
        _("RoPE"): _(
            "Rotary position embedding: queries and keys are turned by an angle that grows with their position, so "
            "that a score depends on the distance."
        ),
        _("Saturation"): _(
            "A softmax is saturated when one weight is nearly 1. Changing a score then hardly changes the weights, so "
            "almost no gradient gets through."
        ),
        _("Self-attention"): _("Attention in which queries, keys and values all come from the same sentence."),
        _("Softmax"): _(
            "It turns scores into weights that are positive and sum to 1: exp(score), divided by the sum of them all."
        ),
        _("Teacher forcing"): _("In training, the decoder reads the right output so far, and not its own guesses."),
        _("Temperature"): _(
            "A number that scores are divided by before a softmax. A higher one spreads the result more evenly."
        ),
        _("Token"): _("A word, a piece of a word or a mark, from the model's fixed list, the vocabulary."),
        _("Trace"): _("The record of one pass through a model: its tokens, and every attention weight."),
        _("Transformer"): _(
            "The neural network of “Attention Is All You Need” (2017): layers of attention and feed-forward blocks, "
            "with no recurrence. GPT and BERT are Transformers."
        ),
        _("Validation set"): _(
            "Pairs that training never learns from, used to choose settings. A test set is kept for the final score."
        ),
        _("Warmup"): _("Raising the learning rate slowly over the first steps."),
    }
