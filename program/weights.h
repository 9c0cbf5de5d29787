#pragma once

/// How often the generators take each turn, from 0 to 1. `kAOverB` is the share of A where one of
/// the two is taken. A run of `kUpTo...` splits one draw: each has what lies between it and the one
/// before. Operators, dresses and options have their weights in their own entries.
///
/// A change here changes what every seed generates.
namespace torchrift::weights {

/// A whole program.
namespace programs {
inline constexpr double kReturnsIntermediate = 0.12;
inline constexpr double kWantsGradients = 0.25;
inline constexpr double kAllowsNonFinite = 0.12;
inline constexpr double kPrefersWholeNumbers = 0.6;
inline constexpr double kComputesNumbers = 0.1;
inline constexpr double kCapturesData = 0.7;       ///< if it reads any
inline constexpr double kCompilesAutograd = 0.08;  ///< if it has gradients
inline constexpr double kNamesItsBatch = 0.3;      ///< if its sizes are dynamic
inline constexpr double kHasExtremes = 0.1;
inline constexpr double kWritesThroughOperator = 0.25;
inline constexpr double kOverridden = 0.08;      ///< by a mode, a subclass or autograd
inline constexpr double kUnderTransform = 0.25;  ///< such as `vmap`
inline constexpr double kFreezes = 0.3;          ///< if it has parameters and no gradients
inline constexpr double kUsesTemplates = 0.12;   ///< if it has a product that one may fit
inline constexpr double kTurnsOnAPass = 0.3;     ///< if it has what that looks for
inline constexpr double kTakesAnFxPass = 0.12;   ///< if it does not write
inline constexpr double kChecksKernels = 0.8;
inline constexpr double kTurnsASwitch = 0.15;  ///< of the target's own
}  // namespace programs

/// Each change before another call may cost another compile.
namespace scenarios {
inline constexpr double kChangeIfInvited = 0.75;  ///< by a dress, a number or `dynamic`
inline constexpr double kChange = 0.12;
inline constexpr double kOtherDataAtLast = 0.7;  ///< which costs no compile
inline constexpr double kRestarts = 0.03;
inline constexpr double kRestartsAgain = 0.5;
inline constexpr double kSecondProcess = 0.25;
inline constexpr double kTwinHasOtherConstant = 0.6;
inline constexpr double kChangeDecay = 2.5;  ///< divides the chance after each change
}  // namespace scenarios

/// Sizes and elements of inputs.
namespace data {
inline constexpr double kSizeNearVectorWidth = 0.25;
inline constexpr double kRareDType = 0.07;
inline constexpr double kExtremeEdgeValue = 0.6;
inline constexpr double kSizeZero = 0.04;
inline constexpr double kNonFiniteEdgeValue = 0.4;
inline constexpr double kRaggedDimLast = 0.7;
inline constexpr double kRequiresGrad = 0.7;
inline constexpr double kEdgeValuesIfNonFinite = 0.7;
inline constexpr double kEdgeValues = 0.15;
inline constexpr double kArange = 0.15;
inline constexpr double kWholeNumbersIfPreferred = 0.9;
}  // namespace data

/// An argument that is a view. Each is drawn only if those above it were not.
namespace layouts {
inline constexpr double kChannelsLast = 0.2;
inline constexpr double kStrided = 0.2;  ///< any of those below
inline constexpr double kTransposed = 0.5;
inline constexpr double kExpanded = 0.25;
inline constexpr double kSliceWithGaps = 0.6;  ///< or else at an offset
}  // namespace layouts

/// The tensors that a statement takes.
namespace operands {
inline constexpr double kEarlierOut = 0.7;
inline constexpr double kEarlierSubject = 0.92;
inline constexpr double kLatestValue = 0.5;  ///< or else any that fits
inline constexpr double kSubjectAgain = 0.2;
inline constexpr double kEarlierOperand = 0.7;
inline constexpr double kPartnerOfSameDType = 0.7;
inline constexpr double kJoinedOfSameDType = 0.9;
inline constexpr double kPartnerOverScalar = 0.6;
}  // namespace operands

/// The numbers that a statement takes.
namespace scalars {
inline constexpr double kPassedAsInput = 0.1;
inline constexpr double kTrainingLiteral = 0.5;  ///< `training=True` outside a module
inline constexpr double kSizeAskedAtRunTime = 0.6;
inline constexpr double kBoolForBoolTensor = 0.7;
inline constexpr double kTrue = 0.5;
inline constexpr double kFloatForFloatTensor = 0.5;
inline constexpr double kFloatForOtherTensor = 0.1;
inline constexpr double kExtreme = 0.02;
inline constexpr double kSizeOfSubject = 0.05;
}  // namespace scalars

/// In a program that computes numbers from its tensors.
namespace numbers {
inline constexpr double kInPlaceOfLiteral = 0.6;
inline constexpr double kStepIsOnData = 0.45;
inline constexpr double kBranch = 0.15;
inline constexpr double kQuestionOverComparison = 0.25;
inline constexpr double kOpenSize = 0.3;
inline constexpr double kListOverTensor = 0.5;
inline constexpr double kListOfReals = 0.3;
inline constexpr double kToListOverItem = 0.5;
inline constexpr double kShownAsRead = 0.6;
inline constexpr double kAnotherStep = 0.5;
inline constexpr double kUnaryOverBinary = 0.2;
inline constexpr double kReadAsItIs = 0.5;
inline constexpr double kChecked = 0.3;
}  // namespace numbers

/// Operators that are known only by the target's schemas.
namespace schemas {
inline constexpr double kStepForEachOperator = 0.03;
inline constexpr double kMostSteps = 0.15;
inline constexpr double kOptionalGiven = 0.6;
inline constexpr double kComputedOperand = 0.4;
}  // namespace schemas

/// Other parameters. What only one operator draws through `maybe` or `either` stands in its entry.
namespace parameters {
inline constexpr double kDimFromEnd = 0.25;
inline constexpr double kSmallSizeWithinDim = 0.6;
inline constexpr double kSlopePerChannel = 0.6;  ///< of `prelu`
inline constexpr double kOptionalKeyword = 0.35;
inline constexpr double kRareKeyword = 0.15;
inline constexpr double kEvenWindow = 0.6;
inline constexpr double kChannelsLastOverContiguous = 0.8;
inline constexpr double kSpecialValues = 0.7;  ///< for an operator such as `nan_to_num`
}  // namespace parameters

/// Subscripts.
namespace indices {
inline constexpr double kComputed = 0.25;
inline constexpr double kFromArange = 0.5;
inline constexpr double kClampedOverWrapped = 0.4;
inline constexpr double kSliceStart = 0.5;
inline constexpr double kSliceStop = 0.5;
inline constexpr double kSliceStep = 0.3;
inline constexpr double kWildSliceBound = 0.08;  ///< negative, or past either end
inline constexpr double kNewAxis = 0.06;
inline constexpr double kIntegerOverSlice = 0.25;
}  // namespace indices

/// Shapes that an operator is given, or that its operands have.
namespace shapes {
inline constexpr double kNoBroadcast = 0.6;
inline constexpr double kBroadcastDim = 0.35;
inline constexpr double kBroadcastDropsLeadingDims = 0.5;
inline constexpr double kReshapeKeepsOneSize = 0.3;
inline constexpr double kKeptSizeLast = 0.5;
inline constexpr double kLastSizeInferred = 0.5;
inline constexpr double kExpandAddsDim = 0.5;
inline constexpr double kExpandKeepsByMinusOne = 0.5;
inline constexpr double kJoinedOfOtherLength = 0.5;
}  // namespace shapes

/// The family `tensor`.
namespace tensors {
inline constexpr double kUpToFan = 0.27;
inline constexpr double kUpToPatterns = 0.47;
inline constexpr double kUpToLarge = 0.55;
inline constexpr double kUpToTwins = 0.63;
inline constexpr double kUpToNumbers = 0.75;  ///< the rest is a graph of any operators
/// Kinds outside these bounds give way to sweeps, while many operators are untried.
inline constexpr double kSweepsUpTo = 0.17;
inline constexpr double kSweepsFrom = 0.87;
inline constexpr double kOnlyReductionsIfLarge = 0.5;
inline constexpr double kTwinsHoldAConstant = 0.4;
inline constexpr double kPattern = 0.12;  ///< of the steps of any of them
}  // namespace tensors

/// Runs of operators that compilers rewrite.
namespace patterns {
inline constexpr double kConvolutionOverProduct = 0.5;
inline constexpr double kBatchNormAfterConvolution = 0.7;
inline constexpr double kActivationAfterLayers = 0.5;
inline constexpr double kUnbindOverChunk = 0.3;
inline constexpr double kPieceInOrder = 0.7;
inline constexpr double kPieceLeftOut = 0.3;
inline constexpr double kPiecesAreMapped = 0.25;
inline constexpr double kJoinedOtherwise = 0.25;
inline constexpr double kSiblingIsRedrawn = 0.25;
inline constexpr double kSiblingsShareAnOperand = 0.3;
inline constexpr double kJoinedAlongSameDim = 0.7;
inline constexpr double kChainOfTheTarget = 0.6;
inline constexpr double kChainOverRepeat = 0.6;
inline constexpr double kLinkIsOther = 0.1;
inline constexpr double kSplitAgain = 0.5;
inline constexpr double kScaledBeforeNorm = 0.4;
inline constexpr double kSoftmaxOverLayerNorm = 0.5;
}  // namespace patterns

/// Attention, written out.
namespace attention {
inline constexpr double kFloat32 = 0.8;
inline constexpr double kUnequalSizes = 0.5;
inline constexpr double kMovesHeads = 0.5;
inline constexpr double kHeadsInAnyOrder = 0.15;
inline constexpr double kFlex = 0.15;
inline constexpr double kKeysTransposed = 0.8;
inline constexpr double kMasked = 0.4;
inline constexpr double kSoftmaxOverLastDim = 0.85;
}  // namespace attention

/// Statements that change nothing, or that look so.
namespace identities {
inline constexpr double kNeutralOfOwnDType = 0.5;
inline constexpr double kNeutralAsTensor = 0.4;
inline constexpr double kOfACube = 0.4;
inline constexpr double kUpToNeutralOperand = 0.3;
inline constexpr double kUpToCastAndBack = 0.52;
inline constexpr double kUpToReshapeAndBack = 0.61;
inline constexpr double kUpToPermuteAndBack = 0.78;
inline constexpr double kUpToPadAndCrop = 0.87;
inline constexpr double kUpToDoubleNegation = 0.91;
inline constexpr double kUpToCatOfOne = 0.96;  ///< the rest is `repeat` by ones
}  // namespace identities

/// The family `alias`.
namespace aliases {
inline constexpr double kViewsAsArguments = 0.35;
inline constexpr double kWriteThroughOut = 0.1;
inline constexpr double kUpToWrite = 0.42;
inline constexpr double kUpToView = 0.62;
inline constexpr double kUpToIdentity = 0.67;
inline constexpr double kUpToCopy = 0.78;  ///< the rest is any operator
}  // namespace aliases

/// The family `module`, and the layers that `fx` shares with it.
namespace modules {
inline constexpr double kInTraining = 0.5;
inline constexpr double kFloat32Input = 0.8;
inline constexpr double kLayerAsClass = 0.75;
inline constexpr double kBranchOnData = 0.4;
inline constexpr double kBranchOnTraining = 0.5;
inline constexpr double kAddOverMul = 0.5;
inline constexpr double kSubjectInFirstBranch = 0.5;
inline constexpr double kTensorOverAliasStep = 0.75;
inline constexpr double kMutantLosesDress = 0.6;
inline constexpr double kHandedToFunction = 0.2;  ///< as to a training step
inline constexpr double kHandedCompiled = 0.5;
}  // namespace modules

/// The numbers and tensors that a module keeps.
namespace state {
inline constexpr double kNumberIsCounter = 0.5;
inline constexpr double kCountsBeforeUse = 0.5;
inline constexpr double kCounterIsUsed = 0.7;
inline constexpr double kSmallTensor = 0.25;
inline constexpr double kTensorIsUpdated = 0.5;
inline constexpr double kReadThroughOperator = 0.3;  ///< `clone` or `detach`
inline constexpr double kCloneOverDetach = 0.5;
inline constexpr double kAssignOverCopy = 0.5;
inline constexpr double kReadAfterUpdate = 0.4;
}  // namespace state

/// The family `fx`.
namespace fx {
inline constexpr double kLayerOrActivation = 0.65;
inline constexpr double kActivationOverLayer = 0.65;
inline constexpr double kEditedStatement = 0.8;
inline constexpr double kCallableRegion = 0.5;
inline constexpr double kTrimOrWrapper = 0.5;
inline constexpr double kState = 0.5;
}  // namespace fx

/// Programs that are wrong on purpose.
namespace mistakes {
inline constexpr double kAttempted = 0.07;  ///< not every program can be made wrong
inline constexpr double kMissingAttribute = 0.5;
inline constexpr double kFragileGetattr = 0.5;
inline constexpr double kIndexOutOfRange = 0.7;
}  // namespace mistakes

/// What a program gets when it moves to the GPU.
namespace cuda {
inline constexpr double kAutotuned = 0.05;
inline constexpr double kGraphs = 0.2;
}  // namespace cuda

/// The family `flow`.
namespace flows {
inline constexpr double kUsesPyro = 0.5;
inline constexpr double kTransformOffered = 0.6;  ///< each flow leaves some out
inline constexpr double kMixtureBase = 0.12;
inline constexpr double kChangeReplacesLayer = 0.6;
inline constexpr double kLearnsBase = 0.6;
inline constexpr double kResizes = 0.2;
inline constexpr double kValidates = 0.2;
inline constexpr double kReachesThroughWrapper = 0.6;
inline constexpr double kAnotherFactor = 0.6;  ///< in the shape of a reshape
inline constexpr double kAnotherUnitFactor = 0.3;
inline constexpr double kInverted = 0.3;
inline constexpr double kCached = 0.25;
inline constexpr double kLearnedAffine = 0.6;
inline constexpr double kElementwise = 0.5;
}  // namespace flows

/// The family `pyro`: a whole model.
namespace pyro {
inline constexpr double kSumsInSequence = 0.02;  ///< in place of parallel enumeration in the model
inline constexpr double kChoiceLeftOut = 0.3;    ///< each inference, scope and law
inline constexpr double kStatesNesting = 0.5;
inline constexpr double kConditions = 0.5;
inline constexpr double kMixtureComponents = 0.4;
}  // namespace pyro

/// A Pyro model's plates, chains, masks and scales.
namespace scopes {
inline constexpr double kEndsAfterSite = 0.2;
inline constexpr double kSequentialPlate = 0.25;
inline constexpr double kPlateSkipsDim = 0.2;
inline constexpr double kSubsampled = 0.2;
inline constexpr double kMarkovChain = 0.8;
inline constexpr double kChainKeeps = 0.25;
inline constexpr double kWeightsAlongAxis = 0.7;
inline constexpr double kSiteLeavesOne = 0.35;
inline constexpr double kSiteEntersFirst = 0.6;
inline constexpr double kSiteEntersAnother = 0.25;
inline constexpr double kSiteReentersEarlier = 0.3;
}  // namespace scopes

/// A Pyro model's sample sites.
namespace sites {
inline constexpr double kLearned = 0.7;
inline constexpr double kVaries = 0.7;
inline constexpr double kUsesVindex = 0.3;
inline constexpr double kExpands = 0.08;
inline constexpr double kObservedNormal = 0.4;
inline constexpr double kOneValue = 0.02;
inline constexpr double kParentInEarlierStep = 0.5;
inline constexpr double kParentIsItself = 0.6;
}  // namespace sites

/// The family `python`.
namespace language {
inline constexpr int kFewestStatements = 2;
inline constexpr int kMostStatements = 5;
inline constexpr int kDeepestStatement = 3;  ///< a block and a statement each count one
inline constexpr int kDeepestExpression = 6;
inline constexpr double kKeepsAResult = 0.5;
inline constexpr double kUsesAnObject = 0.12;
inline constexpr double kMethodOverAttribute = 0.7;
inline constexpr double kAssigns = 0.1;
inline constexpr double kCompound = 0.25;
inline constexpr double kVariableAsLeaf = 0.55;
inline constexpr double kGuarded = 0.95;
inline constexpr double kGuardedWithin = 0.4;
// Factors of a weight.
inline constexpr double kVariableInUse = 5;
inline constexpr double kRuleInItsPlace = 15;  ///< as `break` is in a loop
inline constexpr double kGraphBreak = 2;
/// In the order of `language::Origin`.
inline constexpr double kOrigins[] = {3, 4, 1.5, 1, 0.7, 0.5};
inline constexpr double kResultIsLocal = 0.85;
inline constexpr double kReturnsHidden = 0.9;
inline constexpr double kReturnsVisible = 0.1;
inline constexpr double kDynamic = 0.15;
inline constexpr double kTracesAutograd = 0.85;    ///< if it differentiates
inline constexpr double kNestsGraphBreaks = 0.15;  ///< if it has one
inline constexpr double kAnotherCall = 0.3;
inline constexpr double kChangeAssigns = 0.2;
inline constexpr double kRiskyChange = 0.4;
inline constexpr double kMutantIsRedrawn = 0.6;
}  // namespace language

/// The family `model`. Manners have their chances in their own table.
namespace networks {
inline constexpr double kFromLibrary = 0.5;  ///< where the target has it
inline constexpr double kOneSubmodule = 0.2;
inline constexpr double kAnotherCall = 0.65;
inline constexpr double kUsedAsBefore = 0.6;
inline constexpr double kStepsBetween = 0.3;
inline constexpr double kOtherSize = 0.7;
inline constexpr double kOfSettings = 0.4;  ///< times an option's own chance
inline constexpr double kStockToolchain = 0.05;
inline constexpr double kMutatesUse = 0.3;
}  // namespace networks

}  // namespace torchrift::weights
