"""The usual names of the numbers in an M2: key bones, attachment points, geoset groups and texture slots."""


def _numbered(names: str, first: int = 0) -> dict[int, str]:
    return dict(enumerate(names.split(), first))


KEY_BONES = _numbered("""
    ArmL ArmR ShoulderL ShoulderR SpineLow Waist Head Jaw IndexFingerR MiddleFingerR PinkyFingerR RingFingerR ThumbR
    IndexFingerL MiddleFingerL PinkyFingerL RingFingerL ThumbL $BTH $CSR $CSL _Breath _Name _NameMount $CHD $CCH Root
    Wheel1 Wheel2 Wheel3 Wheel4 Wheel5 Wheel6 Wheel7 Wheel8
""")

ATTACHMENTS = _numbered("""
    Shield HandRight HandLeft ElbowRight ElbowLeft ShoulderRight ShoulderLeft KneeRight KneeLeft HipRight HipLeft Helm
    Back ShoulderFlapRight ShoulderFlapLeft ChestBloodFront ChestBloodBack Breath PlayerName Base Head SpellLeftHand
    SpellRightHand Special1 Special2 Special3 SheathMainHand SheathOffHand SheathShield PlayerNameMounted
    LargeWeaponLeft LargeWeaponRight HipWeaponLeft HipWeaponRight Chest HandArrow Bullet SpellHandOmni
    SpellHandDirected VehicleSeat1 VehicleSeat2 VehicleSeat3 VehicleSeat4 VehicleSeat5 VehicleSeat6 VehicleSeat7
    VehicleSeat8 LeftFoot RightFoot ShieldNoGlove SpineLow AlteredShoulderR AlteredShoulderL BeltBuckle SheathCrossbow
    HeadTop VirtualSpellDirected Backpack
""")

# A character's geoset id is 100 times its group, plus its variant.
GEOSET_GROUPS = _numbered("""
    Hair FacialA FacialB FacialC Gloves Boots Tail Ears Sleeves Kneepads Chest Pants Tabard Trousers Loincloth Cloak
    FacialJewelry EyeGlow Belt Bone Feet Skull Torso HandAttachment HeadAttachment Blindfold Shoulders Helm ArmUpper
    ArmReplacement LegReplacement FootReplacement Face Eyes Eyebrows Earrings Necklace Headdress Tails Vines Chin Nose
""")

SLOTS = _numbered(
    """
    body object blade handle environment hair facial-hair extra interface mane skin1 skin2 skin3 icon
    guild-background guild-emblem-color guild-border guild-emblem eyes accessory second-skin second-hair second-armor
    """,
    first=1,
)
BODY, OBJECT, HAIR, EXTRA = 1, 2, 6, 8
CREATURE_SKINS = (11, 12, 13)


def slot_label(slot: int) -> str:
    return f"{slot} ({SLOTS[slot]})" if slot in SLOTS else str(slot)
