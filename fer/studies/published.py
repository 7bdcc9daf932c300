"""The two papers' own figures, to stand beside ours. Accuracies are in percent."""

WANG = (
    "Dingyi Wang, Comparison of Maximum Likelihood Classification Method with Artificial Neural Network on "
    "Static Facial Expressions in the Wild Dataset"
)
SONG = "Hongxin Song, Comparison of Different Depth of Convolutional Neural Network"

MLP_EPOCHS = (2000, 4000, 6000, 8000, 10000)
MLP_ACCURACY = {
    (10,): (22.38, 22.54, 25.52, 24.33, 23.28),
    (20,): (23.28, 24.63, 24.93, 25.67, 24.18),
    (10, 20): (25.67, 23.54, 24.63, 23.28, 22.54),
}
MLP_LOSS = {
    (10,): (1.8628, 1.8135, 1.7955, 1.7675, 1.7390),
    (20,): (1.8334, 1.8030, 1.7800, 1.7419, 1.6964),
    (10, 20): (1.8473, 1.7682, 1.6890, 1.5623, 1.4363),
}

SHALLOW, VGG, FACE, RESNET = "shallow_cnn", "vgg16_imagenet", "vgg16_vggface", "resnet50_imagenet"
SONG_MODELS = {SHALLOW: 68.39, VGG: 68.32, FACE: 67.65, RESNET: 67.31}
SONG_ENSEMBLES = {
    ("average", (SHALLOW, FACE, RESNET)): 71.204,
    ("average", (SHALLOW, FACE, VGG)): 70.716,
    ("average", (SHALLOW, VGG, RESNET)): 70.605,
    ("average", (FACE, VGG, RESNET)): 70.577,
    ("average", (SHALLOW, VGG, FACE, RESNET)): 71.496,
    ("weighted", (SHALLOW, VGG, FACE, RESNET)): 71.845,
}
