# The runs behind docs/accuracy.md. A row's options go to `reegat train`, after its table's.
# MODEL stands for --components.reegat_rel.model, and variants.* are in variants.py.
#
# `limit` trains on a seeded sample, and the split `rest` is up to 4,000 of the other training docs.
# `learn: both` trains on train and dev, and keeps the last weights and `threshold`, 0.5 by default.

headline:
  split: test
  rows:
    conll04-minilm:
      title: CoNLL04, MiniLM-L6 from the ready-made weights
      corpus: conll04
      learn: both
      options: --from ready-made --epochs 8
    conll04-roberta:
      title: CoNLL04, roberta-base
      corpus: conll04
      published: "71.5 (SpERT, end to end)"
      learn: both
      options: >-
        --epochs 14 --encoder FacebookAI/roberta-base
        --components.tok2vec.model.learn_rate_scale 0.12

papers:
  split: test
  rows:
    semeval-large:
      title: SemEval, REEGAT, roberta-large
      corpus: semeval
      metric: semeval_macro_f
      published: "91.95"
      learn: both
      options: >-
        --no-ner --epochs 4 --encoder FacebookAI/roberta-large
        MODEL.mark_entities true MODEL.tok2vec.learn_rate_scale 0.04
    wiki80-large:
      title: Wiki80, REEGAT, roberta-large
      corpus: wiki80_partial
      metric: rel_macro_f
      published: "87.64 (50,400 rows)"
      learn: both
      threshold: 0
      options: >-
        --no-ner --no-negatives --epochs 2 --encoder FacebookAI/roberta-large
        MODEL.mark_entities true MODEL.graph.heads 8 MODEL.tok2vec.learn_rate_scale 0.04
    webnlg-bert:
      title: WebNLG-star, HAGCN, bert-base
      corpus: webnlg_star
      published: "92.9 (end to end)"
      options: >-
        --architecture hagcn --epochs 12 --encoder google-bert/bert-base-cased
        --components.reegat_rel.max_sentence_gap 6 --components.reegat_rel.mutual true
        --components.tok2vec.model.learn_rate_scale 0.12

# What each part is worth. The last weights are scored, so that no choice of checkpoint adds noise.
graph:
  split: rest
  seeds: [0, 1, 2]
  corpus: semeval
  metric: semeval_macro_f
  limit: 2400
  options: >-
    --no-ner --epochs 3 --training.eval_frequency 100000
    --encoder sentence-transformers/all-MiniLM-L6-v2
  rows:
    default:
      title: "Default: REEGAT's graph, damped"
    no-masking:
      title: Default, but no pieces masked
      options: MODEL.tok2vec.@architectures variants.Encoder MODEL.tok2vec.masking false
    no-graph:
      title: No graph
      options: MODEL.graph.layers 0 MODEL.head.score_nodes false
    undamped:
      title: REEGAT's, undamped
      options: MODEL.graph.near_identity false
    marked:
      title: REEGAT's, undamped, entities marked
      options: MODEL.graph.layers 0 MODEL.head.@misc variants.Marked MODEL.head.name reegat
    wide:
      title: REEGAT's, undamped, at the encoder's width
      options: MODEL.graph.near_identity false MODEL.width null
    static:
      title: HAGCN's, undamped, entities marked
      options: MODEL.graph.layers 0 MODEL.head.@misc variants.Marked MODEL.head.name hagcn
    gatv2:
      title: HAGCN's with GATv2's attention, undamped, entities marked
      options: MODEL.graph.layers 0 MODEL.head.@misc variants.Marked MODEL.head.name gatv2
    embeddings:
      title: Default, but word embeddings trained
      options: MODEL.tok2vec.@architectures variants.Encoder MODEL.tok2vec.embeddings true

# The same on few examples of many labels, where the relation nodes have the most to give.
few:
  split: rest
  seeds: [0, 1, 2]
  corpus: wiki80_small
  limit: 400
  options: >-
    --no-ner --no-negatives --epochs 6 --training.eval_frequency 100000
    --components.reegat_rel.threshold 0 --encoder sentence-transformers/all-MiniLM-L6-v2
  rows:
    few-default:
      title: "Default: REEGAT's graph, damped"
    few-no-graph:
      title: No graph
      options: MODEL.graph.layers 0 MODEL.head.score_nodes false
    few-no-layers:
      title: No layers, but pairs scored against the relation nodes
      options: MODEL.graph.layers 0
    few-no-layers-or-names:
      title: The same, but the relation nodes start at random
      options: MODEL.graph.layers 0 MODEL.label_names false
    few-no-names:
      title: Default, but the relation nodes start at random
      options: MODEL.label_names false
    few-undamped:
      title: REEGAT's, undamped
      options: MODEL.graph.near_identity false
    few-no-masking:
      title: Default, but no pieces masked
      options: MODEL.tok2vec.@architectures variants.Encoder MODEL.tok2vec.masking false

# Masking where the model must also find names that it has not seen.
masking:
  split: rest
  seeds: [0, 1, 2]
  corpus: conll04
  limit: 500
  options: >-
    --epochs 10 --training.eval_frequency 100000 --encoder sentence-transformers/all-MiniLM-L6-v2
  rows:
    names-default:
      title: Default
    names-no-masking:
      title: No pieces masked
      options: >-
        --components.tok2vec.model.@architectures variants.Encoder
        --components.tok2vec.model.masking false

# Both papers' ablations, with their own heads and none of the additions, on MiniLM-L6.
ablation:
  split: test
  corpus: semeval
  metric: semeval_macro_f
  options: >-
    --no-ner --epochs 2 MODEL.width null MODEL.label_names false MODEL.head.pair_aware false
    MODEL.graph.near_identity false --encoder sentence-transformers/all-MiniLM-L6-v2
  rows:
    first-token:
      title: First token only
      published: "89.23"
      options: MODEL.graph.layers 0 MODEL.head.entities false
    r-bert:
      title: First token and entities (R-BERT)
      published: "89.81"
      options: MODEL.graph.layers 0
    graph-without-entities:
      title: Graph without entities
      published: "91.27"
      options: MODEL.head.entities false
    reegat:
      title: REEGAT as printed, 2 heads
      published: "91.95"
    reegat-16-heads:
      title: REEGAT, 16 heads
      options: MODEL.graph.heads 16
    words-only:
      title: Graph convolution over words only
      published: "88.78"
      options: --architecture hagcn MODEL.graph.attention false MODEL.graph.relation_neighbours false
    without-attention:
      title: Heterogeneous, without attention
      published: "89.62"
      options: --architecture hagcn MODEL.graph.attention false MODEL.graph.update_relations false
    without-update:
      title: Heterogeneous, without node update
      published: "90.83"
      options: --architecture hagcn MODEL.graph.update_relations false
    hagcn:
      title: HAGCN as printed, 2 layers
      published: "91.51"
      options: --architecture hagcn
    hagcn-1-layer:
      title: HAGCN, 1 layer
      published: "89.5"
      options: --architecture hagcn MODEL.graph.layers 1
    hagcn-5-layers:
      title: HAGCN, 5 layers
      published: "86.2"
      options: --architecture hagcn MODEL.graph.layers 5
