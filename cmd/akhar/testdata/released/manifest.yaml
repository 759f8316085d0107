fonts: [NotoSansCham-Regular]
height: 32
splits: [{name: train, packages: {words: 8}}, {name: val, packages: {words: 2}}]
packages: [{id: words, text: {words: 2, punctuation: 0}}]
