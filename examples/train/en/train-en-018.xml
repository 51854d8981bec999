<author lang="en"><documents>
<document><![CDATA[friend work my #beta craic new new morning again good :(]]></document>
<document><![CDATA[night morning 🌵 at poutine night night !!!]]></document>
<document><![CDATA[work servo today my 🎈 new friend !!!]]></document>
<document><![CDATA[so #alfa work poutine long good old friend :)]]></document>
<document><![CDATA[good with a rain servo #beta so 2017]]></document>
<document><![CDATA[new servo old friend friend zag work https://example.org/p]]></document>
<document><![CDATA[my night #beta really morning good again work brekkie a 2017]]></document>
<document><![CDATA[yoke morning friend night the with #beta at today https://example.org/p]]></document>
<document><![CDATA[friend craic morning work zag at !!!]]></document>
<document><![CDATA[servo good home rain 🎈 rain morning :(]]></document>
</documents></author>
